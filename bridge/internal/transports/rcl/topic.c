//go:build rcl && !vetonly

#include "shim.h"

#include <string.h>

// History is keep-last, so a writer overwrites instead of waiting for a frozen reader.
static rmw_qos_profile_t profile(shim_qos qos) {
  rmw_qos_profile_t p = rmw_qos_profile_default;
  p.history = RMW_QOS_POLICY_HISTORY_KEEP_LAST;
  p.depth = qos.depth;
  p.lifespan = (rmw_time_t){qos.lifespan / 1000000000, qos.lifespan % 1000000000};
  p.reliability = qos.reliable ? RMW_QOS_POLICY_RELIABILITY_RELIABLE : RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT;
  p.durability = qos.transient_local ? RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL : RMW_QOS_POLICY_DURABILITY_VOLATILE;
  return p;
}

char *shim_publisher_open(shim_node *n, rcl_publisher_t *p, const char *topic, void *support, shim_qos qos) {
  rcl_publisher_options_t options = rcl_publisher_get_default_options();
  options.qos = profile(qos);
  *p = rcl_get_zero_initialized_publisher();
  return shim_check(rcl_publisher_init(p, &n->node, support, topic, &options));
}

char *shim_publisher_close(shim_node *n, rcl_publisher_t *p) { return shim_check(rcl_publisher_fini(p, &n->node)); }

char *shim_publish(rcl_publisher_t *p, uint8_t *data, size_t size) {
  rcl_serialized_message_t message = {.buffer = data, .buffer_length = size, .buffer_capacity = size};
  return shim_check(rcl_publish_serialized_message(p, &message, NULL));
}

void shim_publisher_flush(rcl_publisher_t *p, int64_t timeout) {
  free(shim_check(rcl_publisher_wait_for_all_acked(p, timeout)));
}

size_t shim_subscribers(rcl_publisher_t *p) {
  size_t count = 0;
  free(shim_check(rcl_publisher_get_subscription_count(p, &count)));
  return count;
}

char *shim_subscription_open(shim_node *n, shim_input *in, const char *topic, void *support, shim_qos qos, bool count_lost) {
  rcl_subscription_options_t options = rcl_subscription_get_default_options();
  options.qos = profile(qos);
  in->subscription = rcl_get_zero_initialized_subscription();
  char *error = shim_check(rcl_subscription_init(&in->subscription, &n->node, support, topic, &options));
  if (!error && count_lost) {
    // Not every middleware has this event.
    in->lost = rcl_get_zero_initialized_event();
    in->counts_lost = rcl_subscription_event_init(&in->lost, &in->subscription, RCL_SUBSCRIPTION_MESSAGE_LOST) == RCL_RET_OK;
    rcl_reset_error();
  }
  return error;
}

size_t shim_publishers(shim_input *in) {
  size_t count = 0;
  free(shim_check(rcl_subscription_get_publisher_count(&in->subscription, &count)));
  return count;
}

size_t shim_lost(shim_input *in) {
  rmw_message_lost_status_t status = {0};
  free(shim_check(rcl_take_event(&in->lost, &status)));
  return status.total_count_change;
}

shim_taken shim_take_sample(shim_node *n, shim_input *in) {
  rmw_message_info_t info = {0};
  shim_before_take(in);
  rcl_ret_t ret = rcl_take_serialized_message(&in->subscription, &n->buffer, &info, NULL);
  shim_after_take(in, ret == RCL_RET_OK);
  if (ret == RCL_RET_OK) {
    shim_taken taken = {.data = n->buffer.buffer, .size = n->buffer.buffer_length, .stamp = info.source_timestamp};
    memcpy(taken.publisher, info.publisher_gid.data, sizeof taken.publisher);
    if (info.publication_sequence_number != RMW_MESSAGE_INFO_SEQUENCE_NUMBER_UNSUPPORTED) {
      taken.sequence = info.publication_sequence_number;
    }
    return taken;
  }
  return (shim_taken){.error = ret == RCL_RET_SUBSCRIPTION_TAKE_FAILED ? NULL : shim_check(ret)};
}
