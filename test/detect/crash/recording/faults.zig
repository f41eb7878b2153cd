// Panics as it loads, in the way that FAULT names.
const std = @import("std");

noinline fn pick(items: []const u8, at: usize) u8 {
    return items[at];
}

noinline fn pickAgain(items: []const u8, at: usize) u8 {
    return items[at] / 2;
}

noinline fn grow(size: u8) u8 {
    return size + 250;
}

export fn napi_register_module_v1(_: ?*anyopaque, exports: ?*anyopaque) ?*anyopaque {
    const fault = std.mem.span(std.c.getenv("FAULT") orelse return exports);
    var result: u8 = 0;
    if (std.mem.eql(u8, fault, "index")) result = pick(fault, 9);
    if (std.mem.eql(u8, fault, "other-index")) result = pickAgain(fault, 99);
    if (std.mem.eql(u8, fault, "overflow")) result = grow(@intCast(fault.len));
    return if (result == 0) exports else null;
}
