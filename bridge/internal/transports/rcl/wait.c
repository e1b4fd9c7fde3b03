//go:build rcl && !vetonly

// Learning of input. A middleware attaches and detaches each member of a wait set on every wait, and Go's runtime
// keeps a thread busy watching a call that blocks. So callbacks wake the node, which sleeps in Go.
#define _GNU_SOURCE
#include "shim.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// A history that overflows calls back for samples that are gone, and each would cost an empty take.
enum { MOST_DUE = 256 };

static int due(const shim_input *in) { return __atomic_load_n(&in->due, __ATOMIC_SEQ_CST); }

static void add_due(shim_input *in, int takes) { __atomic_add_fetch(&in->due, takes, __ATOMIC_SEQ_CST); }

static void wake(shim_node *n) {
  if (!__atomic_exchange_n(&n->filled, 1, __ATOMIC_SEQ_CST)) {
    eventfd_write(n->eventfd, 1);
  }
}

// on_input runs on the middleware's threads.
static void on_input(const void *input, size_t count) {
  shim_input *in = (shim_input *)input;
  if (due(in) < MOST_DUE) {
    add_due(in, count < MOST_DUE ? (int)count : MOST_DUE);
  }
  wake(in->listener);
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
  in->listener = n;
  if (set_callback(in, on_input) != RCL_RET_OK) {
    rcl_reset_error();
    in->listener = NULL;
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
  size_t of[SHIM_SERVER + 1] = {0};
  for (size_t i = 0; i < count; i++) {
    of[inputs[i]->kind]++;
  }
  if (set->size_of_subscriptions == of[SHIM_SUBSCRIPTION] && set->size_of_clients == of[SHIM_CLIENT] &&
      set->size_of_services == of[SHIM_SERVER]) {
    return rcl_wait_set_clear(set);
  }
  return rcl_wait_set_resize(set, of[SHIM_SUBSCRIPTION], 0, 0, of[SHIM_CLIENT], of[SHIM_SERVER], 0);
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

char *shim_ask(shim_node *n, shim_input **inputs, size_t count) {
  rcl_wait_set_t *set = &n->wait_set;
  rcl_ret_t ret = size_wait_set(set, inputs, count);
  for (size_t i = 0; i < count && ret == RCL_RET_OK; i++) {
    ret = add_input(set, inputs[i]);
  }
  if (ret == RCL_RET_OK) {
    ret = rcl_wait(set, 0);
  }
  if (ret != RCL_RET_OK) {
    return ret == RCL_RET_TIMEOUT ? NULL : shim_check(ret);
  }
  size_t subscription = 0, client = 0, server = 0;
  for (size_t i = 0; i < count; i++) {
    shim_input *in = inputs[i];
    bool ready = in->kind == SHIM_CLIENT   ? set->clients[client++] != NULL
                 : in->kind == SHIM_SERVER ? set->services[server++] != NULL
                                           : set->subscriptions[subscription++] != NULL;
    if (ready && due(in) == 0) {
      add_due(in, 1);
    }
  }
  return NULL;
}

static void *watch_graph(void *node) {
  shim_node *n = node;
  rcl_wait_set_t *set = &n->graph.wait_set;
  while (!__atomic_load_n(&n->graph.stopping, __ATOMIC_SEQ_CST)) {
    rcl_ret_t ret = rcl_wait_set_clear(set);
    if (ret == RCL_RET_OK) {
      ret = rcl_wait_set_add_guard_condition(set, rcl_node_get_graph_guard_condition(&n->node), NULL);
    }
    if (ret == RCL_RET_OK) {
      ret = rcl_wait_set_add_guard_condition(set, &n->graph.stop, NULL);
    }
    if (ret == RCL_RET_OK) {
      ret = rcl_wait(set, -1);
    }
    if (ret != RCL_RET_OK && ret != RCL_RET_TIMEOUT) {
      // In doubt the graph has changed, though not at a rate that takes a core.
      rcl_reset_error();
      usleep(10000);
    } else if (set->guard_conditions[0] == NULL) {
      continue;
    }
    __atomic_store_n(&n->graph_changed, 1, __ATOMIC_SEQ_CST);
    wake(n);
  }
  return NULL;
}

char *shim_graph_watch_start(shim_node *n) {
  shim_graph_watch *g = &n->graph;
  char *error;
  if ((error = shim_check(rcl_guard_condition_init(&g->stop, &n->context, rcl_guard_condition_get_default_options()))) ||
      (error = shim_check(rcl_wait_set_init(&g->wait_set, 0, 2, 0, 0, 0, 0, &n->context, rcl_get_default_allocator())))) {
    return error;
  }
  int failure = pthread_create(&g->thread, NULL, watch_graph, n);
  g->started = failure == 0;
  return g->started ? NULL : strdup(strerror(failure));
}

void shim_graph_watch_stop(shim_node *n) {
  shim_graph_watch *g = &n->graph;
  __atomic_store_n(&g->stopping, true, __ATOMIC_SEQ_CST);
  // Fast DDS can lose a trigger.
  while (g->started && pthread_tryjoin_np(g->thread, NULL) != 0) {
    free(shim_check(rcl_trigger_guard_condition(&g->stop)));
    usleep(1000);
  }
  free(shim_check(rcl_wait_set_fini(&g->wait_set)));
  free(shim_check(rcl_guard_condition_fini(&g->stop)));
}

char *shim_input_close(shim_node *n, shim_input *in) {
  if (in->listener) {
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
