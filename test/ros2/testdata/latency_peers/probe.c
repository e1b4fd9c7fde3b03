// Times a false guard until its cancel arrives, for /floor and /ours in turns. It is the action server of both.
// "probe N" prints N lines, each with the floor's nanoseconds and ours.
#include <time.h>

#include "peer.h"

enum { GOAL, CANCEL, RESULT, SERVICES };

static const int64_t millisecond = 1000000;

typedef struct {
  rcl_publisher_t guard, status, feedback;
  rcl_service_t services[SERVICES];
  // Whether a request of each kind has come in this round.
  bool asked[SERVICES];
  rmw_request_id_t result_request;
  action_msgs__msg__GoalStatus goal;
  int64_t cancel_time;
} side;

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000 * millisecond + t.tv_nsec;
}

static const char *join(const char *ns, const char *name) {
  static char joined[100];
  snprintf(joined, sizeof joined, "%s/%s", ns, name);
  return joined;
}

static void open_side(side *s, const char *ns) {
  rcl_publisher_options_t topic = rcl_publisher_get_default_options();
  check(rcl_publisher_init(&s->guard, &node, BOOL_TYPE, join(ns, "guard"), &topic));
  check(rcl_publisher_init(&s->feedback, &node, ROSIDL_GET_MSG_TYPE_SUPPORT(unseen_msgs, action, Polish_FeedbackMessage),
                           join(ns, "polish/_action/feedback"), &topic));
  topic.qos.durability = RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL;
  topic.qos.depth = 1;
  check(rcl_publisher_init(&s->status, &node, ROSIDL_GET_MSG_TYPE_SUPPORT(action_msgs, msg, GoalStatusArray),
                           join(ns, "polish/_action/status"), &topic));
  rcl_service_options_t service = rcl_service_get_default_options();
  check(rcl_service_init(&s->services[GOAL], &node, GOAL_TYPE, join(ns, "polish/_action/send_goal"), &service));
  check(rcl_service_init(&s->services[CANCEL], &node, CANCEL_TYPE, join(ns, "polish/_action/cancel_goal"), &service));
  check(rcl_service_init(&s->services[RESULT], &node, ROSIDL_GET_SRV_TYPE_SUPPORT(unseen_msgs, action, Polish_GetResult),
                         join(ns, "polish/_action/get_result"), &service));
}

static void set_status(side *s, int8_t status) {
  s->goal.status = status;
  action_msgs__msg__GoalStatusArray all = {.status_list = {.data = &s->goal, .size = 1, .capacity = 1}};
  check(rcl_publish(&s->status, &all, NULL));
}

static void answer_goal(side *s) {
  POLISH(SendGoal_Request) *request = POLISH(SendGoal_Request__create)();
  rmw_request_id_t id;
  if (rcl_take_request(&s->services[GOAL], &id, request) == RCL_RET_OK) {
    s->asked[GOAL] = true;
    s->goal.goal_info.goal_id = request->goal_id;
    check(rcl_send_response(&s->services[GOAL], &id, &(POLISH(SendGoal_Response)){.accepted = true}));
    set_status(s, action_msgs__msg__GoalStatus__STATUS_EXECUTING);
  }
  POLISH(SendGoal_Request__destroy)(request);
}

static void answer_cancel(side *s) {
  action_msgs__srv__CancelGoal_Request request;
  rmw_request_id_t id;
  if (rcl_take_request(&s->services[CANCEL], &id, &request) != RCL_RET_OK) {
    return;
  }
  s->cancel_time = now();
  s->asked[CANCEL] = true;
  action_msgs__srv__CancelGoal_Response reply = {.goals_canceling = {.data = &s->goal.goal_info, .size = 1, .capacity = 1}};
  check(rcl_send_response(&s->services[CANCEL], &id, &reply));
  set_status(s, action_msgs__msg__GoalStatus__STATUS_CANCELED);
}

static void answer_result(side *s) {
  POLISH(GetResult_Request) request;
  if (rcl_take_request(&s->services[RESULT], &s->result_request, &request) == RCL_RET_OK) {
    s->asked[RESULT] = true;
  }
  if (s->asked[RESULT] && s->asked[CANCEL]) {
    s->asked[RESULT] = false;
    POLISH(GetResult_Response) reply = {.status = action_msgs__msg__GoalStatus__STATUS_CANCELED};
    check(rcl_send_response(&s->services[RESULT], &s->result_request, &reply));
  }
}

// serve answers requests for a time, or until *done if that is given.
static void serve(side *s, int64_t duration, const bool *done) {
  for (int64_t end = now() + duration, left = duration; left > 0 && !(done && *done); left = end - now()) {
    check(rcl_wait_set_clear(&wait_set));
    for (int i = 0; i < SERVICES; i++) {
      check(rcl_wait_set_add_service(&wait_set, &s->services[i], NULL));
    }
    (void)!rcl_wait(&wait_set, left);
    answer_cancel(s);
    answer_goal(s);
    answer_result(s);
  }
}

static void say(side *s, bool word, int awaited) {
  s->asked[awaited] = false;
  check(rcl_publish(&s->guard, &(std_msgs__msg__Bool){.data = word}, NULL));
  serve(s, 30000 * millisecond, &s->asked[awaited]);
  if (!s->asked[awaited]) {
    fprintf(stderr, "%s got no answer\n", rcl_publisher_get_topic_name(&s->guard));
    exit(1);
  }
}

static int64_t time_cancel(side *s) {
  s->asked[CANCEL] = false;
  say(s, true, GOAL);
  serve(s, 5 * millisecond + rand() % (10 * millisecond), NULL); // so that every thread sleeps again
  int64_t start = now();
  say(s, false, CANCEL);
  int64_t taken = s->cancel_time - start;
  serve(s, 3 * millisecond, NULL);
  return taken;
}

int main(int argc, char **argv) {
  start_node("probe", 0, 0, SERVICES);
  static side floor_side, our_side;
  open_side(&floor_side, "/floor");
  open_side(&our_side, "/ours");
  for (size_t floors = 0, ours = 0; !floors || !ours; serve(&our_side, 100 * millisecond, NULL)) {
    check(rcl_publisher_get_subscription_count(&floor_side.guard, &floors));
    check(rcl_publisher_get_subscription_count(&our_side.guard, &ours));
  }
  serve(&our_side, 3000 * millisecond, NULL); // for the rest of discovery
  for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--) {
    long long floor_time = time_cancel(&floor_side), our_time = time_cancel(&our_side);
    printf("%lld %lld\n", floor_time, our_time);
  }
}
