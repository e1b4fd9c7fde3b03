//go:build rcl

// As much of librcl's types as the Go code sees, so that go vet can check that code where ROS is not installed.
// The layouts are not librcl's, and nothing that is built with them can be linked.
#ifndef ESPALIER_RCL_OUTLINE_H
#define ESPALIER_RCL_OUTLINE_H

typedef int32_t rcl_ret_t;
typedef struct {
  void *impl;
} rcl_context_t, rcl_node_t, rcl_guard_condition_t, rcl_wait_set_t, rcl_serialized_message_t, rcl_subscription_t,
    rcl_event_t, rcl_client_t, rcl_service_t, rcl_publisher_t;

typedef struct {
  uint8_t writer_guid[16];
  int64_t sequence_number;
} rmw_request_id_t;

enum outline_reliability { RMW_QOS_POLICY_RELIABILITY_RELIABLE };
enum outline_durability { RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL };

typedef struct {
  const char *node_name, *node_namespace, *topic_type;
  uint8_t endpoint_gid[16];
  struct {
    enum outline_reliability reliability;
    enum outline_durability durability;
  } qos_profile;
} outline_endpoint;

typedef struct {
  size_t size;
  outline_endpoint *info_array;
} rcl_topic_endpoint_info_array_t;

const char *rmw_get_implementation_identifier(void);

#endif
