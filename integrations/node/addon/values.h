// JavaScript's values to the library's, and back. All of this runs on the thread of the event loop.
#pragma once

#include <napi.h>

#include "addon/conversion.h"
#include "tailrace/error.h"

namespace tailrace::node {

/// `request` was checked by lib/request.js. Its buffers are borrowed, so it must outlive the result's use.
Request to_request(const Napi::Object& request);

std::vector<std::string> to_strings(const Napi::Value& array);
Napi::Array from_strings(Napi::Env env, const std::vector<std::string>& strings);

/// A Buffer over the same memory, which it keeps alive.
Napi::Value from_bytes(Napi::Env env, const SharedBytes& bytes);

/// An Error with the property `code`.
Napi::Value from_error(Napi::Env env, const Error& error);

/// The library's options, as rows of `name`, `group`, `kind`, `help` and `choices`.
Napi::Array describe_options(Napi::Env env);

}  // namespace tailrace::node
