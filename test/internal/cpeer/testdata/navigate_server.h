// A NavigateToPose server that prints each goal. It accepts every goal, and
// runs it until it is cancelled. A goal whose behavior_tree is "succeed" ends
// at once.
#include "peer.h"

#define NAV(name) nav2_msgs_action_dds__NavigateToPose_##name
enum { EXECUTING = 2, SUCCEEDED = 4, CANCELED = 5 };
enum { UNKNOWN_GOAL = 2, TERMINATED = 3 };
enum { MAX_GOALS = 256 }; // then the oldest are forgotten

typedef struct {
  dds_entity_t requests, replies;
} Service;

typedef struct {
  Service send, cancel, result;
  dds_entity_t feedback, status;
  wire_GoalStatus goals[MAX_GOALS];
  wire_Call waiting[MAX_GOALS]; // for the result; client 0 is nobody
  uint32_t received;
} Server;

static uint32_t known(const Server *s) { return s->received < MAX_GOALS ? s->received : MAX_GOALS; }

static wire_GoalStatus *find(Server *s, const uint8_t *id) {
  for (uint32_t i = 0; i < known(s); i++) {
    if (memcmp(s->goals[i].info.id, id, 16) == 0) return &s->goals[i];
  }
  return NULL;
}

static void print_id(const char *event, const uint8_t *id) {
  printf("%s id=", event);
  for (int i = 0; i < 16; i++) printf("%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", id[i]);
}

// Copies an endpoint's clientid, or nothing, and frees the endpoint.
static void client_id(dds_builtintopic_endpoint_t *endpoint, char id[static 64]) {
  void *data = NULL;
  size_t size = 0;
  id[0] = 0;
  if (endpoint == NULL) return;
  if (dds_qget_userdata(endpoint->qos, &data, &size) && size > 0) {
    const char *found = strstr(data, "clientid=");
    if (found != NULL) sscanf(found, "%63[^;]", id);
  }
  dds_free(data);
  dds_builtintopic_free_endpoint(endpoint);
}

// Waits until a reader with the clientid of a request's writer is matched.
static void await_caller(Service service, const dds_sample_info_t *request) {
  char caller[64], listener[64];
  client_id(dds_get_matched_publication_data(service.requests, request->publication_handle), caller);
  if (caller[0] == 0) return;
  for (int tries = 0; tries < 200; tries++) {
    dds_instance_handle_t readers[32];
    dds_return_t count = check(dds_get_matched_subscriptions(service.replies, readers, 32));
    for (dds_return_t i = 0; i < count && i < 32; i++) {
      client_id(dds_get_matched_subscription_data(service.replies, readers[i]), listener);
      if (strcmp(caller, listener) == 0) return;
    }
    dds_sleepfor(DDS_MSECS(10));
  }
  fputs("a request came from a client with no matching clientid\n", stderr);
}

static void send_result(Server *s, wire_Call call, uint8_t status) {
  NAV(GetResult_Response_) reply = {.call = call, .status = status, .error_msg = ""};
  if (status == CANCELED) {
    reply.error_code = 42;
    reply.error_msg = "cancelled in C";
  }
  check(dds_write(s->result.replies, &reply));
}

static void set_status(Server *s, wire_GoalStatus *goal, uint8_t status) {
  goal->status = status;
  action_msgs_msg_dds__GoalStatusArray_ list = {.goals = {._maximum = MAX_GOALS, ._length = known(s), ._buffer = s->goals}};
  check(dds_write(s->status, &list));
  wire_Call waiting = s->waiting[goal - s->goals];
  if (status != EXECUTING && waiting.client != 0) send_result(s, waiting, status);
}

static void on_goal(Server *s, const NAV(SendGoal_Request_) * r) {
  const wire_Pose *p = &r->pose;
  print_id("goal", r->id);
  printf(" stamp=%d.%09u frame=%s position=%g,%g,%g orientation=%g,%g,%g,%g tree=%s\n", p->stamp.sec, p->stamp.nanosec,
         p->frame_id, p->x, p->y, p->z, p->qx, p->qy, p->qz, p->qw, r->behavior_tree);
  uint32_t slot = s->received++ % MAX_GOALS;
  s->waiting[slot].client = 0;
  memcpy(s->goals[slot].info.id, r->id, 16);
  NAV(SendGoal_Response_) response = {.call = r->call, .accepted = true};
  check(dds_write(s->send.replies, &response));
  set_status(s, &s->goals[slot], EXECUTING);

  NAV(FeedbackMessage_) feedback = {.current_pose = *p, .number_of_recoveries = 3, .distance_remaining = 1.5f};
  memcpy(feedback.id, r->id, 16);
  check(dds_write(s->feedback, &feedback));
  if (strcmp(r->behavior_tree, "succeed") == 0) set_status(s, &s->goals[slot], SUCCEEDED);
}

static void on_cancel(Server *s, CancelRequest *r) {
  wire_GoalStatus *goal = find(s, r->goal.id);
  bool running = goal != NULL && goal->status == EXECUTING;
  CancelResponse reply = {.call = r->call, .canceling = {._maximum = 1, ._length = running, ._buffer = &r->goal}};
  if (!running) reply.code = goal == NULL ? UNKNOWN_GOAL : TERMINATED;
  check(dds_write(s->cancel.replies, &reply));
  if (running) set_status(s, goal, CANCELED);
}

static void on_result_request(Server *s, const NAV(GetResult_Request_) * r) {
  wire_GoalStatus *goal = find(s, r->id);
  if (goal != NULL && goal->status == EXECUTING) {
    s->waiting[goal - s->goals] = r->call;
  } else {
    send_result(s, r->call, goal != NULL ? goal->status : 0);
  }
}

static Service serve(dds_entity_t participant, dds_entity_t waitset, const char *action, const char *part,
                     const dds_topic_descriptor_t *request, const dds_topic_descriptor_t *response) {
  char name[400];
  snprintf(name, sizeof name, "%s/_action/%s", action, part);
  Service service = {endpoint(dds_create_reader, participant, request, "rq", name, "Request", "serviceid"),
                     endpoint(dds_create_writer, participant, response, "rr", name, "Reply", "serviceid")};
  attach(waitset, service.requests);
  return service;
}

// Serves for ever. cancel_came hears of each cancel before the server does anything about it.
static void run_server(dds_entity_t p, const char *action,
                       void (*cancel_came)(const CancelRequest *, const dds_sample_info_t *)) {
  dds_entity_t waitset = check(dds_create_waitset(p));
  Server s = {
      .send = serve(p, waitset, action, "send_goal", &NAV(SendGoal_Request__desc), &NAV(SendGoal_Response__desc)),
      .result = serve(p, waitset, action, "get_result", &NAV(GetResult_Request__desc), &NAV(GetResult_Response__desc)),
      .cancel = serve(p, waitset, action, "cancel_goal", &action_msgs_srv_dds__CancelGoal_Request__desc,
                      &action_msgs_srv_dds__CancelGoal_Response__desc),
      .feedback = endpoint(dds_create_writer, p, &NAV(FeedbackMessage__desc), "rt", action, "/_action/feedback", NULL),
      .status = endpoint(dds_create_writer, p, &action_msgs_msg_dds__GoalStatusArray__desc, "rt", action, "/_action/status", NULL),
  };
  puts("ready");

  NAV(SendGoal_Request_) goal = {0};
  NAV(GetResult_Request_) result;
  CancelRequest cancel;
  dds_sample_info_t info;
  for (;;) {
    check(dds_waitset_wait(waitset, NULL, 0, DDS_INFINITY));
    while (take(s.send.requests, &goal, &info)) {
      await_caller(s.send, &info);
      on_goal(&s, &goal);
    }
    while (take(s.cancel.requests, &cancel, &info)) {
      cancel_came(&cancel, &info);
      await_caller(s.cancel, &info);
      on_cancel(&s, &cancel);
    }
    while (take(s.result.requests, &result, &info)) {
      await_caller(s.result, &info);
      on_result_request(&s, &result);
    }
  }
}
