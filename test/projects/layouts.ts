// One small addon for each build tool, laid out as that tool's docs say. `share(total, parts)` divides.
const C_SOURCE = (header: string) => `#include <node_api.h>
#include "${header}"

static napi_value Share(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value values[2], result;
  uint32_t total, parts;
  napi_get_cb_info(env, info, &count, values, NULL, NULL);
  if (napi_get_value_uint32(env, values[0], &total) || napi_get_value_uint32(env, values[1], &parts)) return NULL;
  if (parts == 0) return NULL; // CHECK
  napi_create_uint32(env, divide(total, parts), &result);
  return result;
}

NAPI_MODULE_INIT() {
  napi_value share;
  napi_create_function(env, "share", NAPI_AUTO_LENGTH, Share, NULL, &share);
  napi_set_named_property(env, exports, "share", share);
  return exports;
}
`;

/** The C library, which one project keeps in a submodule. */
export const LIBRARY = { 'divide.h': 'static unsigned divide(unsigned a, unsigned b) { return a / b; }\n' };

const C_FILES = { 'src/addon.c': C_SOURCE('../library/divide.h') };
const gyp = (...more: object[]) => ({
  ...C_FILES,
  'binding.gyp': { targets: [{ target_name: 'shares', sources: ['src/addon.c'] }, ...more] },
});
const BINDINGS = { 'index.js': "module.exports = require('bindings')('shares');" };
const TAG = `${process.platform}-${process.arch}`;

export interface Layout {
  /** `host` is the URL from which the release is downloaded. */
  manifest: (host: string) => object;
  files: Record<string, string | object>;
  source: string;
  /** Where the sound binary is published: committed, in an archive on the host, or as a platform package. */
  release: { file: string; archive?: string; package?: string };
}

export const LAYOUTS: Record<string, Layout> = {
  'node-gyp': {
    manifest: () => ({ gypfile: true, dependencies: { bindings: '^1.5.0' } }),
    files: { ...gyp(), ...BINDINGS },
    source: 'src/addon.c',
    release: { file: 'build/Release/shares.node' },
  },
  prebuildify: {
    manifest: () => ({
      scripts: { install: 'node-gyp-build', release: 'prebuildify --napi --strip' },
      dependencies: { 'node-gyp-build': '^4.8.0' },
      devDependencies: { prebuildify: '^6.0.0', 'node-gyp': '^11.0.0' },
    }),
    files: { ...gyp(), 'index.js': "module.exports = require('node-gyp-build')(__dirname);" },
    source: 'src/addon.c',
    release: { file: `prebuilds/${TAG}/shares.node` },
  },
  'prebuild-install': {
    manifest: (host) => ({
      scripts: { install: 'prebuild-install --runtime napi || node-gyp rebuild' },
      dependencies: { bindings: '^1.5.0', 'prebuild-install': '^7.1.0' },
      binary: { host, package_name: 'shares.tar.gz', napi_versions: [8] },
    }),
    files: { ...gyp(), ...BINDINGS },
    source: 'src/addon.c',
    release: { file: 'build/Release/shares.node', archive: 'build/Release/shares.node' },
  },
  'node-pre-gyp': {
    // It insists on https, so the release comes from the mirror that the test names.
    manifest: (host) => ({
      scripts: { install: 'node-pre-gyp install --fallback-to-build' },
      dependencies: { '@mapbox/node-pre-gyp': '^2.0.0' },
      binary: {
        module_name: 'shares',
        module_path: './lib/binding',
        host: host.replace('http', 'https'),
        package_name: 'shares.tar.gz',
      },
    }),
    files: {
      ...gyp({
        target_name: 'action_after_build',
        type: 'none',
        dependencies: ['<(module_name)'],
        copies: [{ files: ['<(PRODUCT_DIR)/<(module_name).node'], destination: '<(module_path)' }],
      }),
      'index.js':
        "module.exports = require(require('@mapbox/node-pre-gyp').find(`${__dirname}/package.json`));",
    },
    source: 'src/addon.c',
    release: { file: 'lib/binding/shares.node', archive: 'binding/shares.node' },
  },
  'cmake-js': {
    manifest: (host) => ({
      scripts: { install: 'prebuild-install --runtime napi || cmake-js compile' },
      dependencies: { bindings: '^1.5.0', 'cmake-js': '^8.0.0', 'prebuild-install': '^7.1.0' },
      binary: { host, package_name: 'shares.tar.gz', napi_versions: [8] },
    }),
    files: {
      ...C_FILES,
      ...BINDINGS,
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.15)
project(shares CXX)
set_source_files_properties(src/addon.c PROPERTIES LANGUAGE CXX)
add_library(shares SHARED src/addon.c \${CMAKE_JS_SRC})
set_target_properties(shares PROPERTIES PREFIX "" SUFFIX ".node")
target_include_directories(shares PRIVATE \${CMAKE_JS_INC})
`,
    },
    source: 'src/addon.c',
    release: { file: 'build/Release/shares.node', archive: 'build/Release/shares.node' },
  },
  'napi-rs': {
    manifest: () => ({
      napi: { name: 'shares' },
      scripts: { build: 'napi build --platform --release --js false' },
      devDependencies: { '@napi-rs/cli': '^2.18.0' },
      optionalDependencies: { [`shares-${TAG}-gnu`]: 'file:released.tgz' },
    }),
    files: {
      // The loader that napi-rs generates also takes a local build first.
      'index.js': `const local = \`\${__dirname}/shares.${TAG}-gnu.node\`;
module.exports = require(require('node:fs').existsSync(local) ? local : 'shares-${TAG}-gnu');`,
      // It declares Node-API itself, so that no crate has to be downloaded.
      'Cargo.toml':
        '[package]\nname = "shares"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ncrate-type = ["cdylib"]\n[profile.release]\nstrip = "symbols"\n',
      'src/lib.rs': `use std::{ffi::c_void, ptr::null_mut};
type Raw = *mut c_void;

extern "C" {
  fn napi_get_cb_info(env: Raw, info: Raw, count: *mut usize, values: *mut Raw, this: Raw, data: Raw) -> i32;
  fn napi_get_value_uint32(env: Raw, value: Raw, result: *mut u32) -> i32;
  fn napi_create_uint32(env: Raw, value: u32, result: *mut Raw) -> i32;
  fn napi_create_function(env: Raw, name: Raw, length: usize, run: Raw, data: Raw, result: *mut Raw) -> i32;
  fn napi_set_named_property(env: Raw, object: Raw, name: *const u8, value: Raw) -> i32;
}

unsafe extern "C" fn share(env: Raw, info: Raw) -> Raw {
  let (mut values, mut result, mut total, mut parts) = ([null_mut(); 2], null_mut(), 0, 1);
  napi_get_cb_info(env, info, &mut 2, values.as_mut_ptr(), null_mut(), null_mut());
  napi_get_value_uint32(env, values[0], &mut total);
  napi_get_value_uint32(env, values[1], &mut parts);
  if parts == 0 { return result; } // CHECK
  napi_create_uint32(env, total / parts, &mut result);
  result
}

#[no_mangle]
unsafe extern "C" fn napi_register_module_v1(env: Raw, exports: Raw) -> Raw {
  let mut function = null_mut();
  napi_create_function(env, null_mut(), 0, share as Raw, null_mut(), &mut function);
  napi_set_named_property(env, exports, b"share\\0".as_ptr(), function);
  exports
}
`,
    },
    source: 'src/lib.rs',
    release: { file: `shares.${TAG}-gnu.node`, package: `shares-${TAG}-gnu` },
  },
};

/** The sound addon, which stands for the last release of each project. */
export const RELEASED_SOURCE = { ...LIBRARY, 'addon.c': C_SOURCE('divide.h') };
