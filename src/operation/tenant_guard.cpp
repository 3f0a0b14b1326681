#include "operation/tenant_guard.hpp"

#include "monotable/detail/request/stream_spec.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "monotable/detail/value/failure.hpp"
#include "request/tenancy.hpp"
#include "schema/item_writing.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

[[noreturn]] void refuse_tenant(std::string_view what, std::string_view field = {}) {
  fail(errc::wrong_tenant, concat("a tenant's client cannot ", what), field);
}

class tenant_guard {
 public:
  explicit tenant_guard(const std::string& tenant) : tenant_(tenant) {}

  void operator()(const get_spec* get) const {
    check_parameters(get->parameters);
    const entity_model& entity = typed(get->address.entity);
    if (!has_tenant(entity.spec)) return;
    if (get->unique_fields.empty()) {
      check_address(get->address);
    } else {
      check_value(entity, find(get->unique_fields, entity.home().tenant_field()));
    }
  }

  void operator()(const write_spec* write) const {
    check_parameters(write->parameters);
    const entity_model& entity = typed(write->address.entity);
    if (!has_tenant(entity.spec) && write->kind == write_kind::check && !write->once.key) return;
    check_changes(entity, write->kind, write->changes);
    if (write->whole) {
      const value given = plain_field_of(*write->whole, entity.field(entity.home().tenant_field()));
      check_value(entity, &given);
    }
    if (!write->whole || !write->address.key.empty()) check_address(write->address);
  }

  void operator()(const read_spec* read) const {
    check_parameters(read->parameters);
    for (const read_spec::source& source : read->sources) {
      const entity_model& entity = typed(source.entity);
      if (has_tenant(entity.spec) && !read->is_scan)
        check_value(entity, read->parts.empty() ? nullptr : &read->parts.front());
    }
  }

  void operator()(const matching_write_spec* write) const {
    check_parameters(write->parameters);
    (*this)(&write->query);
    for (const read_spec::source& source : write->query.sources) {
      if (!source.is_head) check_changes(*source.entity, write->kind, write->changes);
    }
  }

  void operator()(const transact_get_spec* transaction) const {
    check_parameters(transaction->parameters);
    for (const get_spec& get : transaction->gets) (*this)(&get);
  }

  void operator()(const transact_write_spec* transaction) const {
    check_parameters(transaction->parameters);
    for (const write_spec& write : transaction->writes) (*this)(&write);
    const auto is_tenants = [](const write_spec& write) {
      return has_tenant(write.address.entity->spec);
    };
    if (transaction->once.key && std::ranges::none_of(transaction->writes, is_tenants))
      refuse_tenant("leave a receipt that all tenants share");
  }

  template <class Spec>
  void operator()(const bulk_spec<Spec>* bulk) const {
    check_parameters(bulk->parameters);
  }

  void operator()(const stream_spec* read) const {
    for (const entity_model* entity : read->entities) typed(entity);
  }

  void operator()(const tenant_erasure_spec* erasure) const {
    check_parameters(erasure->parameters);
    if (erasure->tenant != tenant_) refuse_tenant("erase another tenant");
  }

  void operator()(const settle_spec* /*settle*/) const { refuse_whole_table(); }
  void operator()(const table_spec* /*command*/) const { refuse_whole_table(); }
  void operator()(const procedure* /*work*/) const { refuse_whole_table(); }

 private:
  [[noreturn]] static void refuse_whole_table() { refuse_tenant("work on the whole table"); }

  static void check_parameters(const raw_parameters& parameters) {
    if (!parameters.empty()) refuse_tenant("send raw parameters");
  }

  static const entity_model& typed(const entity_model* entity) {
    if (entity == nullptr) refuse_tenant("run untyped commands");
    if (entity->home().tenant_field().empty()) refuse_tenant("use a table that declares no tenant");
    return *entity;
  }

  void check_value(const entity_model& entity, const value* given) const {
    if (given == nullptr || given->type() != value_type::string || given->as_string() != tenant_)
      refuse_tenant("reach an item of another tenant", entity.home().tenant_field());
  }

  void check_address(const item_address& address) const {
    const entity_model& entity = *address.entity;
    // The tenant is the first of the key's fields.
    if (address.key.empty()) {
      check_value(entity, address.parts.empty() ? nullptr : &address.parts.front());
    } else if (!is_visible_to(tenant_, entity, value_reader(address.key))) {
      check_value(entity, nullptr);
    }
  }

  static void check_changes(const entity_model& entity, write_kind kind,
                            const update_expression& changes) {
    if (!has_tenant(entity.spec)) refuse_tenant("change an item that all tenants share");
    const field_model& tenant = entity.field(entity.home().tenant_field());
    // The changes of a whole value are to its stored attributes.
    const bool are_stored = kind == write_kind::create || kind == write_kind::put;
    for (const auto& action : changes.actions()) {
      if (action->custom) refuse_tenant("send a custom action");
      const std::string& name = action->target.root();
      const bool is_tenant =
          are_stored ? action->argument && (name == tenant.stored_name || name == tenant.packed_in)
                     : name == tenant.name;
      const bool is_partition =
          are_stored &&
          std::ranges::any_of(entity.home().indexes(), [&name](const secondary_index& index) {
            return index.key().attributes[0].name == name;
          });
      if (is_tenant || is_partition) refuse_tenant("give an item to another tenant", name);
    }
  }

  const std::string& tenant_;
};

}  // namespace

void check_for_tenant(command_ref command, const std::string& tenant) {
  if (tenant.empty())
    fail(errc::wrong_tenant,
         "for_tenant was given an empty name, or was called on another tenant's client");
  std::visit(tenant_guard(tenant), command);
}

}  // namespace monotable::detail
