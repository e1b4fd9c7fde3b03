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
  n->graph.stop = rcl_get_zero_initialized_guard_condition();
  n->graph.wait_set = rcl_get_zero_initialized_wait_set();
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
      (error = shim_check(rcl_wait_set_init(&n->wait_set, 1, 0, 0, 0, 0, 0, &n->context, allocator))) ||
      (error = shim_graph_watch_start(n))) {
    free(shim_node_close(n));
  }
  return error;
}

char *shim_node_close(shim_node *n) {
  free(n->buffer.buffer);
  free(shim_check(rcl_wait_set_fini(&n->wait_set)));
  shim_graph_watch_stop(n);
  char *error = shim_check(rcl_node_fini(&n->node));
  free(shim_check(rcl_shutdown(&n->context)));
  free(shim_check(rcl_context_fini(&n->context)));
  return error;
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
