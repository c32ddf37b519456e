#pragma once

#include <napi.h>

#include "lane.h"

namespace warpwatch {

// Starts a lane, as an object with take(), isBusy() and close().
Napi::Object wrapLane(Napi::Env env, Lane::Work work);

// ask(lanes, questions, done) calls `done` once, when the last lane has answered.
void askLanes(const Napi::CallbackInfo& call);

std::vector<std::string> stringsOf(Napi::Value array);

}  // namespace warpwatch
