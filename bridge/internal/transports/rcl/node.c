//go:build rcl && !vetonly

#include "shim.h"

#include <dlfcn.h>
#include <string.h>

char *shim_check(rcl_ret_t ret) {
  if (ret == RCL_RET_OK) {
    return NULL;
  }
  char *error = strdup(rcl_error_is_set() ? rcl_get_error_state()->message : "the middleware gave no reason");
  rcl_reset_error();
  return error;
}

// Libraries stay loaded: the middleware keeps pointers into them.
void *shim_symbol(const char *library, const char *symbol, char **error) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  void *found = handle ? dlsym(handle, symbol) : NULL;
  if (!found) {
    const char *reason = dlerror();
    *error = strdup(reason ? reason : symbol);
  }
  return found;
}

static char *init_context(rcl_context_t *context, const char *enclave, size_t domain) {
  rcl_init_options_t options = rcl_get_zero_initialized_init_options();
  char *error = shim_check(rcl_init_options_init(&options, rcl_get_default_allocator()));
  if (error) {
    return error;
  }
  error = shim_check(rcl_init_options_set_domain_id(&options, domain));
  if (!error) {
    // rcl finds the security keys by this argument, and by nothing in the options.
    const char *arguments[] = {"--ros-args", "--enclave", enclave};
    error = shim_check(rcl_init(3, arguments, &options, context));
  }
  free(shim_check(rcl_init_options_fini(&options)));
  return error;
}

char *shim_node_open(shim_node *n, const char *name, const char *ns, const char *enclave, size_t domain) {
  rcl_allocator_t allocator = rcl_get_default_allocator();
  n->context = rcl_get_zero_initialized_context();
  n->node = rcl_get_zero_initialized_node();
  n->wake = rcl_get_zero_initialized_guard_condition();
  n->wait_set = rcl_get_zero_initialized_wait_set();
  n->buffer = rmw_get_zero_initialized_serialized_message();
  n->buffer.allocator = allocator;

  char *error = init_context(&n->context, enclave, domain);
  if (error) {
    return error;
  }
  // Remapping, parameters and /rosout are done above the port, so rcl gets no arguments for them.
  rcl_node_options_t options = rcl_node_get_default_options();
  options.enable_rosout = false;
  if ((error = shim_check(rcl_node_init(&n->node, name, ns, &n->context, &options))) ||
      (error = shim_check(rcl_guard_condition_init(&n->wake, &n->context, rcl_guard_condition_get_default_options()))) ||
      (error = shim_check(rcl_wait_set_init(&n->wait_set, 0, 2, 0, 0, 0, 0, &n->context, allocator)))) {
    free(shim_node_close(n));
  }
  return error;
}

char *shim_node_close(shim_node *n) {
  free(n->buffer.buffer);
  free(shim_check(rcl_wait_set_fini(&n->wait_set)));
  free(shim_check(rcl_guard_condition_fini(&n->wake)));
  char *error = shim_check(rcl_node_fini(&n->node));
  free(shim_check(rcl_shutdown(&n->context)));
  free(shim_check(rcl_context_fini(&n->context)));
  return error;
}

void shim_wake(shim_node *n) { free(shim_check(rcl_trigger_guard_condition(&n->wake))); }

// size_wait_set empties the set, and reallocates only if the inputs have changed in number.
static rcl_ret_t size_wait_set(rcl_wait_set_t *set, shim_input **inputs, size_t count) {
  size_t of[SHIM_SERVER + 1] = {0}, events = 0;
  for (size_t i = 0; i < count; i++) {
    of[inputs[i]->kind]++;
    events += inputs[i]->counts_lost;
  }
  if (set->size_of_subscriptions == of[SHIM_SUBSCRIPTION] && set->size_of_clients == of[SHIM_CLIENT] &&
      set->size_of_services == of[SHIM_SERVER] && set->size_of_events == events) {
    return rcl_wait_set_clear(set);
  }
  return rcl_wait_set_resize(set, of[SHIM_SUBSCRIPTION], 2, 0, of[SHIM_CLIENT], of[SHIM_SERVER], events);
}

static rcl_ret_t add_input(rcl_wait_set_t *set, shim_input *in) {
  if (in->kind == SHIM_CLIENT) {
    return rcl_wait_set_add_client(set, &in->client, NULL);
  }
  if (in->kind == SHIM_SERVER) {
    return rcl_wait_set_add_service(set, &in->server, NULL);
  }
  rcl_ret_t ret = rcl_wait_set_add_subscription(set, &in->subscription, NULL);
  return ret == RCL_RET_OK && in->counts_lost ? rcl_wait_set_add_event(set, &in->lost, NULL) : ret;
}

shim_waited shim_wait(shim_node *n, shim_input **inputs, uint8_t *ready, size_t count, int64_t timeout) {
  rcl_wait_set_t *set = &n->wait_set;
  rcl_ret_t ret = size_wait_set(set, inputs, count);
  if (ret == RCL_RET_OK) {
    ret = rcl_wait_set_add_guard_condition(set, rcl_node_get_graph_guard_condition(&n->node), NULL);
  }
  if (ret == RCL_RET_OK) {
    ret = rcl_wait_set_add_guard_condition(set, &n->wake, NULL);
  }
  for (size_t i = 0; i < count && ret == RCL_RET_OK; i++) {
    ret = add_input(set, inputs[i]);
  }
  if (ret == RCL_RET_OK) {
    ret = rcl_wait(set, timeout);
  }
  if (ret != RCL_RET_OK && ret != RCL_RET_TIMEOUT) {
    return (shim_waited){.error = shim_check(ret)};
  }

  size_t subscription = 0, event = 0, client = 0, server = 0;
  for (size_t i = 0; i < count; i++) {
    shim_input *in = inputs[i];
    bool data = in->kind == SHIM_CLIENT   ? set->clients[client++] != NULL
                : in->kind == SHIM_SERVER ? set->services[server++] != NULL
                                          : set->subscriptions[subscription++] != NULL;
    bool lost = in->counts_lost && set->events[event++] != NULL;
    ready[i] = (data ? SHIM_DATA : 0) | (lost ? SHIM_LOST : 0);
  }
  return (shim_waited){.graph_changed = set->guard_conditions[0] != NULL};
}

char *shim_peers(shim_node *n, const char *topic, bool publishers, bool raw, rcl_topic_endpoint_info_array_t *peers) {
  rcl_allocator_t allocator = rcl_get_default_allocator();
  *peers = rcl_get_zero_initialized_topic_endpoint_info_array();
  return shim_check(publishers ? rcl_get_publishers_info_by_topic(&n->node, &allocator, topic, raw, peers)
                               : rcl_get_subscriptions_info_by_topic(&n->node, &allocator, topic, raw, peers));
}

void shim_peers_free(rcl_topic_endpoint_info_array_t *peers) {
  rcl_allocator_t allocator = rcl_get_default_allocator();
  free(shim_check(rcl_topic_endpoint_info_array_fini(peers, &allocator)));
}

char *shim_input_close(shim_node *n, shim_input *in) {
  if (in->kind == SHIM_CLIENT) {
    return shim_check(rcl_client_fini(&in->client, &n->node));
  }
  if (in->kind == SHIM_SERVER) {
    return shim_check(rcl_service_fini(&in->server, &n->node));
  }
  if (in->counts_lost) {
    free(shim_check(rcl_event_fini(&in->lost)));
  }
  return shim_check(rcl_subscription_fini(&in->subscription, &n->node));
}
