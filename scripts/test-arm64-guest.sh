#!/usr/bin/env bash
# The first process of the machine that test-arm64.sh starts. It must not be run anywhere else.
[[ $$ == 1 ]] || exit 2
export PATH=/opt/node/bin:/usr/bin:/usr/sbin HOME=/root NO_COLOR=1
busybox mount -t proc proc /proc
busybox mount -t sysfs sys /sys
busybox mount -t devtmpfs dev /dev
mkdir /dev/pts /dev/shm
busybox mount -t devpts pts /dev/pts
busybox mount -t tmpfs shm /dev/shm
busybox mount -t 9p -o trans=virtio,cache=none shared /shared
busybox ip link set lo up
cd /project || exit

finds_the_demos_faults() {
  node dist/cli.js examples/demo/build/Release/demo.node --calls 2000 --seed 1 --time 10m --timeout 30s --out /tmp/demo
  node -e '
    const assert = require("node:assert");
    const { findings, coverage, environment } = require("/tmp/demo/report.json");
    assert.deepEqual(findings.map((one) => one.function).sort(), ["Cursor#next", "pageCount", "parsePort"]);
    assert.equal(findings.find((one) => one.kind === "segfault").access, "read");
    assert(environment.sandbox && coverage.blocks > 100);'
}

explains_a_shared_folder() {
  node dist/cli.js list /shared/demo.node 2>&1 | tee /tmp/listed
  [[ $(</tmp/listed) == *'file system (9p)'* ]]
}

passes_the_sandboxs_tests() {
  node node_modules/vitest/vitest.mjs run --project e2e --project unit test/executor/sandbox test/e2e/sandbox.test.ts
}

echo "Linux $(uname -rm), pages of $(getconf PAGESIZE) bytes, Node $(node --version)"
failed=()
if [[ -s /command ]]; then checks=("$(</command)"); else
  checks=(finds_the_demos_faults explains_a_shared_folder passes_the_sandboxs_tests)
fi
for check in "${checks[@]}"; do (eval "$check") || failed+=("$check"); done
if ((${#failed[@]})); then echo "Failed: ${failed[*]}"; else echo 'The guest passed.'; fi
busybox poweroff -f
