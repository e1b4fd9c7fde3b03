//go:build rcl && !vetonly

#include "shim.h"

#include <string.h>

static void *create(shim_message *type) { return ((void *(*)(void))type->create)(); }

void shim_discard(shim_message *type, void *message) { ((void (*)(void *))type->destroy)(message); }

char *shim_decode(shim_message *type, uint8_t *data, size_t size, void **message) {
  if (!(*message = create(type))) {
    return strdup("out of memory");
  }
  rcl_serialized_message_t payload = {.buffer = data, .buffer_length = size, .buffer_capacity = size};
  char *error = shim_check(rmw_deserialize(&payload, type->support, *message));
  if (error) {
    shim_discard(type, *message);
  }
  return error;
}

static void *zeroed(void *old, size_t size, void *state) {
  (void)state;
  free(old);
  return calloc(1, size);
}

// encode leaves the payload in the node's buffer. Serializers skip padding
// instead of writing it, so they get zeroed memory: equal messages must give equal bytes.
static char *encode(shim_node *n, shim_message *type, void *message) {
  rcl_serialized_message_t payload = rmw_get_zero_initialized_serialized_message();
  payload.allocator = n->buffer.allocator;
  payload.allocator.reallocate = zeroed;
  char *error = shim_check(rmw_serialize(message, type->support, &payload));
  free(n->buffer.buffer);
  payload.allocator = n->buffer.allocator;
  n->buffer = payload;
  return error;
}

char *shim_service_open(shim_node *n, shim_input *in, const char *name, void *support, size_t depth) {
  if (in->kind == SHIM_CLIENT) {
    rcl_client_options_t options = rcl_client_get_default_options();
    options.qos.depth = depth;
    in->client = rcl_get_zero_initialized_client();
    return shim_check(rcl_client_init(&in->client, &n->node, support, name, &options));
  }
  rcl_service_options_t options = rcl_service_get_default_options();
  options.qos.depth = depth;
  in->server = rcl_get_zero_initialized_service();
  return shim_check(rcl_service_init(&in->server, &n->node, support, name, &options));
}

bool shim_server_available(shim_node *n, shim_input *in) {
  bool available = false;
  free(shim_check(rcl_service_server_is_available(&n->node, &in->client, &available)));
  return available;
}

shim_sent shim_call(shim_input *in, uint8_t *data, size_t size) {
  void *message;
  shim_sent sent = {.error = shim_decode(&in->request, data, size, &message)};
  if (!sent.error) {
    sent.error = shim_check(rcl_send_request(&in->client, message, &sent.sequence));
    shim_discard(&in->request, message);
  }
  return sent;
}

shim_sent shim_reply(shim_input *in, rmw_request_id_t id, void *message) {
  rcl_ret_t ret = rcl_send_response(&in->server, &id, message);
  return (shim_sent){.error = shim_check(ret), .timed_out = ret == RCL_RET_TIMEOUT};
}

shim_taken shim_take_service(shim_node *n, shim_input *in) {
  bool client = in->kind == SHIM_CLIENT;
  shim_message *type = client ? &in->reply : &in->request;
  void *message = create(type);
  if (!message) {
    return (shim_taken){.error = strdup("out of memory")};
  }
  shim_taken taken = {0};
  shim_before_take(in);
  rcl_ret_t ret = client ? rcl_take_response(&in->client, &taken.id, message) : rcl_take_request(&in->server, &taken.id, message);
  shim_after_take(in, ret == RCL_RET_OK);
  if (ret == RCL_RET_OK) {
    if (!(taken.error = encode(n, type, message))) {
      taken.data = n->buffer.buffer;
      taken.size = n->buffer.buffer_length;
    }
  } else if (ret != RCL_RET_CLIENT_TAKE_FAILED && ret != RCL_RET_SERVICE_TAKE_FAILED) {
    taken.error = shim_check(ret);
  }
  shim_discard(type, message);
  return taken;
}
