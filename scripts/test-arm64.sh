#!/usr/bin/env bash
# Runs the demo and the sandbox's tests on an arm64 kernel under qemu, with a system made of Debian's packages.
# Needs root on Debian or Ubuntu for x64, and `npm ci` done. The system is kept in node_modules/.cache/arm64.
# usage: scripts/test-arm64.sh [COMMAND]     COMMAND runs in the guest in place of the tests
#   NODE_ARM64=FOLDER    an unpacked arm64 build from nodejs.org, in place of Debian's Node
#   KERNEL=PACKAGE       another of Debian's kernels, such as linux-image-arm64-16k
set -euo pipefail
cd "$(dirname "$0")/.."
kernel=${KERNEL:-linux-image-arm64}
work=$PWD/node_modules/.cache/arm64/$kernel
system=$work/system
project=$system/project
cross=aarch64-linux-gnu

install_tools() {
  apt-get install -qq -y --no-install-recommends \
    cmake cpio debian-archive-keyring e2fsprogs "g++-$cross" kmod mmdebstrap qemu-system-arm rsync >/dev/null
}

# The packages are only unpacked, since their scripts could not run here.
make_system() {
  local packages=base-files,bash,busybox-static,coreutils,dash,g++,libc-bin,libnode-dev,nodejs,$kernel
  rm -rf "$system"
  mkdir -p "$work"
  mmdebstrap --quiet --variant=extract --architectures=arm64 --include="$packages" trixie "$system"
  ln -s gcc "$system/usr/bin/cc"
  ln -s g++ "$system/usr/bin/c++"
  mkdir -p "$project" "$system/shared"
  cp package.json package-lock.json "$project"
  (cd "$project" && npm ci --silent --ignore-scripts --cpu=arm64)
}

# It holds only what mounts the disk and the shared folder.
make_initrd() {
  local version initrd=$work/initrd
  version=$(ls "$system/usr/lib/modules")
  depmod --basedir "$system" "$version"
  mkdir -p "$initrd"/{dev,modules,system}
  cp "$system/usr/bin/busybox" "$initrd"
  modprobe --dirname "$system" --set-version "$version" --show-depends --all virtio_mmio virtio_blk ext4 9pnet_virtio 9p |
    awk '$1 == "insmod" && !seen[$2]++ { printf "%s %02d\n", $2, NR }' |
    while read -r module order; do xz --decompress --stdout "$module" >"$initrd/modules/$order.ko"; done
  cat >"$initrd/init" <<'INIT'
#!/busybox sh
for module in /modules/*; do /busybox insmod "$module"; done
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 /dev/vda /system
exec /busybox switch_root /system /bin/bash /project/scripts/test-arm64-guest.sh
INIT
  chmod +x "$initrd/init"
  (cd "$initrd" && find . | cpio --quiet --create --format=newc) >"$work/initrd.cpio"
}

cross_build() {
  npm run --silent build:ts
  rsync --archive --delete --exclude=build \
    dist examples native package.json scripts src test tsconfig.json vitest.config.ts "$project"
  CXX=$cross-g++ LINK=$cross-g++ npm_config_arch=arm64 node scripts/build-native.mjs "$project" 2>"$work/probe.log" ||
    { cat "$work/probe.log" && false; }
  local headers=("$PWD/node_modules/node-api-headers/include" "$PWD/node_modules/node-addon-api")
  local demo=$project/examples/demo fixtures=$project/test/fixtures
  cmake -S "$demo" -B "$demo/build" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=$cross-g++ -DCMAKE_JS_INC="${headers[0]};${headers[1]}" \
    -DCMAKE_LIBRARY_OUTPUT_DIRECTORY="$demo/build/Release" >/dev/null
  cmake --build "$demo/build" >/dev/null
  mkdir -p "$fixtures/build/Release"
  $cross-gcc -shared -fPIC -D_GNU_SOURCE -DFIXED=0 -I"${headers[0]}" \
    -o "$fixtures/build/Release/intruder.node" "$fixtures/addons/intruder.c"
  # The guest has no CMake, and needs no other fixture.
  : >"$fixtures/build.mjs"
  rm -rf "${system:?}/opt/node"
  [[ -z ${NODE_ARM64:-} ]] || { mkdir -p "$system/opt" && cp -a "$NODE_ARM64" "$system/opt/node"; }
}

boot() {
  printf '%s' "$*" >"$system/command"
  rm -f "$work/disk"
  mke2fs -q -t ext4 -d "$system" "$work/disk" 4G >/dev/null
  qemu-system-aarch64 -machine virt -cpu neoverse-n1 -smp 2 -m 4G -nographic -no-reboot -nic none \
    -kernel "$system"/boot/vmlinuz-* -initrd "$work/initrd.cpio" -append 'quiet panic=-1' \
    -drive "if=none,id=disk,format=raw,cache=unsafe,file=$work/disk" -device virtio-blk-device,drive=disk \
    -fsdev "local,id=shared,security_model=none,readonly=on,path=$project/examples/demo/build/Release" \
    -device virtio-9p-device,fsdev=shared,mount_tag=shared </dev/null | tee "$work/console.log"
  grep -q '^The guest passed' "$work/console.log"
}

if [[ ! -f $work/initrd.cpio ]]; then
  install_tools
  make_system
  make_initrd
fi
cross_build
boot "$@"
