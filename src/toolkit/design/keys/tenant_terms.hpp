#pragma once

#include "toolkit/support/yaml/yaml_tree.hpp"

namespace monotable::toolkit::design {

/// A model in which the table's tenant leads each identity, unique scope, link and pattern that
/// lacks it, of the entities that have the field.
yaml_node with_tenant_first(yaml_node root);

}  // namespace monotable::toolkit::design
