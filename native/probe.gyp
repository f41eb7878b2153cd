{
  "target_defaults": {
    "include_dirs": ["native"],
    "cflags": ["-O2", "-fvisibility=hidden", "-fasynchronous-unwind-tables"],
    "cflags!": ["-O3"],
    "cflags_cc": ["-std=gnu++17"],
    "cflags_cc!": ["-std=gnu++20"],
    # A signal handler must never wait for the dynamic linker.
    "ldflags": ["-Wl,-z,now"],
  },
  "conditions": [
    ["OS=='linux'", {
      "targets": [
        {
          "target_name": "binding_fuzz",
          "sources": ["<!@(find native -name '*.cc' ! -name launcher.cc | sort)"],
          "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
          "defines": ["NAPI_VERSION=8", "NAPI_DISABLE_CPP_EXCEPTIONS"],
          "libraries": ["-ldl"],
        },
        {
          "target_name": "launcher",
          "type": "executable",
          "sources": [
            "native/launcher.cc",
            "native/sandbox/filter.cc",
            "native/sandbox/landlock.cc",
            "native/sandbox/limits.cc",
            "native/sandbox/syscalls.cc",
          ],
        },
      ],
    }, {
      "targets": [{"target_name": "binding_fuzz", "type": "none"}],
    }],
  ],
}
