#pragma once

#include <functional>

#include "transport/aws_settings.hpp"
#include "transport/credential_sources.hpp"

namespace monotable::detail {

/// Gets credentials, or throws.
using credential_source = std::function<credentials()>;

/// The first source that is set up, in the AWS CLI's order. Nothing is fetched yet. Throws when
/// there is none, or the profile makes no sense.
credential_source choose_credential_source(const aws_settings& settings, const sts_access& sts);

}  // namespace monotable::detail
