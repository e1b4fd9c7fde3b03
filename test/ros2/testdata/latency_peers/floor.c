// The least that an rcl process can do: it sends a goal on each true /floor/guard, and cancels it on each false one.
#include "peer.h"

int main(void) {
  start_node("floor", 1, 2, 0);
  rcl_subscription_t guard = {0};
  rcl_client_t goals = {0}, cancels = {0};
  rcl_subscription_options_t subscription_options = rcl_subscription_get_default_options();
  rcl_client_options_t client_options = rcl_client_get_default_options();
  check(rcl_subscription_init(&guard, &node, BOOL_TYPE, "/floor/guard", &subscription_options));
  check(rcl_client_init(&goals, &node, GOAL_TYPE, "/floor/polish/_action/send_goal", &client_options));
  check(rcl_client_init(&cancels, &node, CANCEL_TYPE, "/floor/polish/_action/cancel_goal", &client_options));

  POLISH(SendGoal_Request) *goal = POLISH(SendGoal_Request__create)();
  POLISH(SendGoal_Response) accepted;
  action_msgs__srv__CancelGoal_Request cancel = {0};
  action_msgs__srv__CancelGoal_Response *cancelled = action_msgs__srv__CancelGoal_Response__create();
  for (;;) {
    check(rcl_wait_set_clear(&wait_set));
    check(rcl_wait_set_add_subscription(&wait_set, &guard, NULL));
    check(rcl_wait_set_add_client(&wait_set, &goals, NULL));
    check(rcl_wait_set_add_client(&wait_set, &cancels, NULL));
    (void)!rcl_wait(&wait_set, -1);

    std_msgs__msg__Bool word;
    int64_t sequence;
    rmw_request_id_t id;
    if (wait_set.subscriptions[0] && rcl_take(&guard, &word, NULL, NULL) == RCL_RET_OK) {
      check(word.data ? rcl_send_request(&goals, goal, &sequence) : rcl_send_request(&cancels, &cancel, &sequence));
    }
    if (wait_set.clients[0]) {
      (void)!rcl_take_response(&goals, &id, &accepted);
    }
    if (wait_set.clients[1]) {
      (void)!rcl_take_response(&cancels, &id, cancelled);
    }
  }
}
