#include <iostream>
#include <monotable/toolkit/schema_yaml.hpp>

#include "everything.hpp"

int main() {
  const auto yaml = monotable::to_schema_file(every::schema);
  std::cout << (yaml ? *yaml : yaml.error().message());
  return yaml ? 0 : 1;
}
