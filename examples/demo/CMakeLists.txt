cmake_minimum_required(VERSION 3.19)
project(demo CXX)

add_library(demo MODULE demo.cc)
set_target_properties(demo PROPERTIES PREFIX "" SUFFIX ".node" CXX_STANDARD 17)
target_include_directories(demo PRIVATE ${CMAKE_JS_INC})
target_compile_definitions(demo PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
# With debug information a finding has a file and a line.
target_compile_options(demo PRIVATE -O0 -g)
# An arm64 processor divides by zero without complaint, so there the compiler must add the check.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_compile_options(demo PRIVATE -fsanitize=integer-divide-by-zero -fsanitize-undefined-trap-on-error)
endif()

# binding-fuzz reads name.d.ts beside name.node.
configure_file(demo.d.ts Release/demo.d.ts COPYONLY)
