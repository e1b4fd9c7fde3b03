//go:build rcl && !vetonly

// Waiting for input. A middleware attaches and detaches each member of a wait set on every wait, which
// for a node with many endpoints costs more than all else. So inputs wake the node from callbacks instead.
#include "shim.h"

// A history that overflows calls back for samples that are gone, and each would cost an empty take.
enum { MOST_DUE = 256 };

static int due(const shim_input *in) { return __atomic_load_n(&in->due, __ATOMIC_SEQ_CST); }

static void add_due(shim_input *in, int takes) { __atomic_add_fetch(&in->due, takes, __ATOMIC_SEQ_CST); }

// on_input runs on the middleware's threads.
static void on_input(const void *input, size_t count) {
  shim_input *in = (shim_input *)input;
  if (due(in) < MOST_DUE) {
    add_due(in, count < MOST_DUE ? (int)count : MOST_DUE);
  }
  free(shim_check(rcl_trigger_guard_condition(in->wake)));
}

static rcl_ret_t set_callback(shim_input *in, rcl_event_callback_t callback) {
  const void *data = callback ? in : NULL;
  if (in->kind == SHIM_CLIENT) {
    return rcl_client_set_on_new_response_callback(&in->client, callback, data);
  }
  if (in->kind == SHIM_SERVER) {
    return rcl_service_set_on_new_request_callback(&in->server, callback, data);
  }
  return rcl_subscription_set_on_new_message_callback(&in->subscription, callback, data);
}

void shim_listen(shim_node *n, shim_input *in) {
  in->wake = &n->wake;
  if (set_callback(in, on_input) != RCL_RET_OK) {
    rcl_reset_error();
    in->wake = NULL;
  }
}

void shim_before_take(shim_input *in) {
  if (due(in) > 0) {
    add_due(in, -1);
  }
}

void shim_after_take(shim_input *in, bool found) {
  if (found && due(in) == 0) {
    add_due(in, 1);
  }
}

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
  return rcl_wait_set_add_subscription(set, &in->subscription, NULL);
}

shim_waited shim_wait(shim_node *n, shim_input **inputs, uint8_t *ready, size_t count, int64_t timeout, bool ask_all) {
  rcl_wait_set_t *set = &n->wait_set;
  rcl_ret_t ret = size_wait_set(set, inputs, count);
  if (ret == RCL_RET_OK) {
    ret = rcl_wait_set_add_guard_condition(set, rcl_node_get_graph_guard_condition(&n->node), NULL);
  }
  if (ret == RCL_RET_OK) {
    ret = rcl_wait_set_add_guard_condition(set, &n->wake, NULL);
  }
  for (size_t i = 0; i < count && ret == RCL_RET_OK; i++) {
    shim_input *in = inputs[i];
    if (ask_all || !in->wake) {
      ret = add_input(set, in);
    }
    if (ret == RCL_RET_OK && in->counts_lost) {
      ret = rcl_wait_set_add_event(set, &in->lost, NULL);
    }
    if (due(in) > 0) {
      timeout = 0;
    }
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
    // This comes after the wait, in which Fast DDS can lose a trigger.
    bool data = due(in) > 0;
    if (ask_all || !in->wake) {
      data |= in->kind == SHIM_CLIENT   ? set->clients[client++] != NULL
              : in->kind == SHIM_SERVER ? set->services[server++] != NULL
                                        : set->subscriptions[subscription++] != NULL;
    }
    bool lost = in->counts_lost && set->events[event++] != NULL;
    ready[i] = (data ? SHIM_DATA : 0) | (lost ? SHIM_LOST : 0);
  }
  return (shim_waited){.graph_changed = set->guard_conditions[0] != NULL};
}

char *shim_input_close(shim_node *n, shim_input *in) {
  if (in->wake) {
    free(shim_check(set_callback(in, NULL)));
  }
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
