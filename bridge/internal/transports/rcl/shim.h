//go:build rcl

// The calls into librcl, which is the same source from Humble to Lyrical.
//
// rcl keeps its last error per thread, and a goroutine may change threads
// between two calls. So whatever can fail returns its own message, to be
// freed by the caller, or NULL.
#ifndef ESPALIER_RCL_SHIM_H
#define ESPALIER_RCL_SHIM_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef ESPALIER_VET_ONLY
#include "outline.h"
#else
#include <rcl/error_handling.h>
#include <rcl/graph.h>
#include <rcl/rcl.h>
#include <rmw/rmw.h>
#endif

// shim_graph_watch is a thread that waits for changes of the graph, for which rcl has no callback.
typedef struct {
  pthread_t thread;
  bool started, stopping;
  rcl_guard_condition_t stop;
  rcl_wait_set_t wait_set;
} shim_graph_watch;

typedef struct {
  rcl_context_t context;
  rcl_node_t node;
  rcl_wait_set_t wait_set;
  shim_graph_watch graph;
  // Whoever has news for the node sets filled, and then writes to eventfd. The node clears both flags.
  int eventfd;
  uint32_t filled, graph_changed;
  // buffer holds the payload taken last.
  rcl_serialized_message_t buffer;
} shim_node;

// shim_message describes a request or a reply. rcl has no serialized calls for
// services, so their payloads pass through the generated C struct.
typedef struct {
  void *support, *create, *destroy;
} shim_message;

typedef enum { SHIM_SUBSCRIPTION, SHIM_CLIENT, SHIM_SERVER } shim_kind;

// shim_input is an endpoint that can be waited on.
typedef struct {
  shim_kind kind;
  rcl_subscription_t subscription;
  bool counts_lost;
  rcl_event_t lost;
  rcl_client_t client;
  rcl_service_t server;
  shim_message request, reply;
  // listener is set if the middleware calls back for this input. due counts the takes to try.
  shim_node *listener;
  int32_t due;
} shim_input;

// shim_taken is the outcome of a take. With no data, nothing was taken.
// data lasts until the node's next take.
typedef struct {
  char *error;
  uint8_t *data;
  size_t size;
  // A request or a reply has an id, and a sample a publisher, a stamp and perhaps a sequence number.
  rmw_request_id_t id;
  uint8_t publisher[16];
  int64_t stamp;
  uint64_t sequence;
} shim_taken;

typedef struct {
  char *error;
  bool timed_out;
  int64_t sequence;
} shim_sent;

typedef struct {
  bool reliable, transient_local;
  size_t depth;
  uint64_t lifespan; // in nanoseconds, or 0 for none
} shim_qos;

char *shim_check(rcl_ret_t ret);
void *shim_symbol(const char *library, const char *symbol, char **error);

char *shim_node_open(shim_node *n, const char *name, const char *ns, const char *enclave, size_t domain);
char *shim_node_close(shim_node *n);
char *shim_graph_watch_start(shim_node *n);
void shim_graph_watch_stop(shim_node *n);
// shim_listen has the middleware call back for an input, if it can.
void shim_listen(shim_node *n, shim_input *in);
// A take lies between these two. If it has found something, more may follow.
void shim_before_take(shim_input *in);
void shim_after_take(shim_input *in, bool found);
// shim_ask makes a take due for each input that has something, whether or not it has called back. It does not wait.
char *shim_ask(shim_node *n, shim_input **inputs, size_t count);
// shim_peers lists a topic's publishers or subscriptions. With raw, the name is the middleware's own.
char *shim_peers(shim_node *n, const char *topic, bool publishers, bool raw, rcl_topic_endpoint_info_array_t *peers);
void shim_peers_free(rcl_topic_endpoint_info_array_t *peers);
// shim_cyclone_handle returns Cyclone DDS's instance handle for a writer's GUID, or 0.
uint64_t shim_cyclone_handle(uint32_t domain, const uint8_t *guid);

char *shim_publisher_open(shim_node *n, rcl_publisher_t *p, const char *topic, void *support, shim_qos qos);
char *shim_publisher_close(shim_node *n, rcl_publisher_t *p);
char *shim_publish(rcl_publisher_t *p, uint8_t *data, size_t size);
void shim_publisher_flush(rcl_publisher_t *p, int64_t timeout);
size_t shim_subscribers(rcl_publisher_t *p);

char *shim_subscription_open(shim_node *n, shim_input *in, const char *topic, void *support, shim_qos qos, bool count_lost);
size_t shim_publishers(shim_input *in);
size_t shim_lost(shim_input *in);

char *shim_service_open(shim_node *n, shim_input *in, const char *name, void *support, size_t depth);
bool shim_server_available(shim_node *n, shim_input *in);
shim_sent shim_call(shim_input *in, uint8_t *data, size_t size);
// shim_decode makes the C struct for a payload. shim_discard frees it.
char *shim_decode(shim_message *type, uint8_t *data, size_t size, void **message);
void shim_discard(shim_message *type, void *message);
shim_sent shim_reply(shim_input *in, rmw_request_id_t id, void *message);

shim_taken shim_take_sample(shim_node *n, shim_input *in);
shim_taken shim_take_service(shim_node *n, shim_input *in);
char *shim_input_close(shim_node *n, shim_input *in);

#endif
