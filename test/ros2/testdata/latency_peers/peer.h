// What the floor and the probe share: a node, and the names and types of a Polish action's parts.
#include <stdio.h>
#include <stdlib.h>

#include <action_msgs/msg/goal_status_array.h>
#include <action_msgs/srv/cancel_goal.h>
#include <rcl/error_handling.h>
#include <rcl/rcl.h>
#include <std_msgs/msg/bool.h>
#include <unseen_msgs/action/polish.h>

#define POLISH(part) unseen_msgs__action__Polish_##part
#define BOOL_TYPE ROSIDL_GET_MSG_TYPE_SUPPORT(std_msgs, msg, Bool)
#define GOAL_TYPE ROSIDL_GET_SRV_TYPE_SUPPORT(unseen_msgs, action, Polish_SendGoal)
#define CANCEL_TYPE ROSIDL_GET_SRV_TYPE_SUPPORT(action_msgs, srv, CancelGoal)

static rcl_context_t context;
static rcl_node_t node;
static rcl_wait_set_t wait_set;

static void check(rcl_ret_t ret) {
  if (ret != RCL_RET_OK) {
    fprintf(stderr, "rcl returned %d: %s\n", ret, rcl_get_error_string().str);
    exit(1);
  }
}

static void start_node(const char *name, size_t subscriptions, size_t clients, size_t services) {
  rcl_init_options_t init = rcl_get_zero_initialized_init_options();
  check(rcl_init_options_init(&init, rcl_get_default_allocator()));
  check(rcl_init(0, NULL, &init, &context));
  rcl_node_options_t options = rcl_node_get_default_options();
  options.enable_rosout = false;
  check(rcl_node_init(&node, name, "/", &context, &options));
  check(rcl_wait_set_init(&wait_set, subscriptions, 0, 0, clients, services, 0, &context, rcl_get_default_allocator()));
}
