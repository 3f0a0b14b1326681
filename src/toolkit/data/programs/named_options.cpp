#include "toolkit/data/programs/named_options.hpp"

#include <algorithm>
#include <cmath>

#include "value/attempt.hpp"

namespace monotable::toolkit::data {

named_options::named_options(value object, language spoken) : spoken_(spoken) {
  if (object.is_null()) return;
  if (object.type() != value_type::map || tag_in(object))
    fail(errc::invalid_command, "the options must be a plain object");
  members_ = std::move(object.as_map());
}

std::optional<value> named_options::take(std::string_view name) {
  if (members_.empty()) return std::nullopt;
  asked_for_.push_back(name);
  auto member = members_.extract(spelt_in(spoken_, name));
  if (!member || member.mapped().is_null()) return std::nullopt;
  return std::move(member.mapped());
}

std::optional<value> named_options::take_as(std::string_view name, const type_spec& type) {
  std::optional<value> given = take(name);
  if (!given) return given;
  result<value> plain =
      attempt([&] { return plain_from_json(type, std::move(*given), program_json()); });
  if (!plain)
    fail(errc::invalid_command,
         concat("the option ", spelt_in(spoken_, name), ": ", plain.error().cause()));
  return std::move(*plain);
}

std::optional<bool> named_options::take_flag(std::string_view name) {
  return take_as(name, {.kind = field_kind::boolean}).transform(&value::as_bool);
}

std::optional<std::string> named_options::take_text(std::string_view name) {
  return take_as(name, {.kind = field_kind::string}).transform([](const value& text) {
    return text.as_string();
  });
}

std::optional<double> named_options::take_number(std::string_view name) {
  return take_as(name, {.kind = field_kind::floating}).transform([](const value& number) {
    return number.as_number().to_double();
  });
}

std::optional<std::chrono::milliseconds> named_options::take_duration(std::string_view name) {
  return take_number(name).transform([this](double amount) {
    constexpr double longest = 1e12;
    const double millis = spoken_ == language::python ? amount * 1000 : amount;
    return std::chrono::milliseconds(std::llround(std::clamp(millis, 0.0, longest)));
  });
}

std::optional<std::size_t> named_options::take_count(std::string_view name) {
  return take_as(name, {.kind = field_kind::integer, .most = std::uint64_t{1} << 53U})
      .transform([](const value& number) {
        return static_cast<std::size_t>(number.as_number().to_double());
      });
}

std::optional<std::vector<std::string>> named_options::take_texts(std::string_view name) {
  static constexpr type_spec text{.kind = field_kind::string};
  return take_as(name, {.kind = field_kind::list, .element = &text})
      .transform([name](const value& given) {
        if (given.as_list().empty())
          fail(errc::invalid_command, concat("the option ", name, " lists nothing"));
        std::vector<std::string> texts;
        for (const value& one : given.as_list()) texts.push_back(one.as_string());
        return texts;
      });
}

void named_options::expect_not_null(std::initializer_list<std::string_view> names) const {
  if (members_.empty()) return;
  for (const std::string_view name : names) {
    const std::string spelt = spelt_in(spoken_, name);
    if (const value* given = find(members_, spelt); given != nullptr && given->is_null())
      fail(errc::invalid_command,
           concat("the option ", spelt, " has no value; to write without it, leave it out"));
  }
}

void named_options::expect_no_others() const {
  if (members_.empty()) return;
  std::vector<std::string> known;
  known.reserve(asked_for_.size());
  for (const std::string_view name : asked_for_) known.push_back(spelt_in(spoken_, name));
  const std::string& unknown = members_.begin()->first;
  fail(errc::invalid_command, concat("this call has no option '", unknown, "'",
                                     suggestion(unknown, name_list(known.begin(), known.end()))));
}

}  // namespace monotable::toolkit::data
