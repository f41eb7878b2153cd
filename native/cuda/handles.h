// Which numbers are live streams, events, modules and the like.
#pragma once

#include <cstdint>
#include <string_view>

namespace probe::cuda {

bool IsLive(uintptr_t handle, std::string_view kind);

// Whether a call has returned this handle to JavaScript, or it stands for code that came from there.
bool JavaScriptChose(uintptr_t handle);

// JavaScript has passed source code or a module's image, so the modules that the addon loads may hold that.
void NoteGivenCode();

// Whether earlier programs have left so much behind that a new process would serve better.
bool IsClogged();

}  // namespace probe::cuda
