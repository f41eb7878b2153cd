//! Loading this addon commits the fault that $FAULT names.
use std::hint::black_box;

extern "C" fn callback() {
    black_box("x").parse::<u8>().unwrap();
}

#[no_mangle]
pub extern "C" fn napi_register_module_v1(_env: usize, exports: usize) -> usize {
    match std::env::var("FAULT").unwrap().as_str() {
        "index" => drop(black_box(vec![1, 2, 3][black_box(7)])),
        "assert-eq" => assert_eq!(black_box(1), 2, "lengths differ"),
        "allocation" => drop(black_box(Vec::<u8>::with_capacity(black_box(1 << 60)))),
        "cannot-unwind" => drop(std::panic::catch_unwind(|| black_box(callback as extern "C" fn())())),
        _ => {}
    }
    exports
}
