// The latency floor: sends one cancel for each false sample, and does nothing else.
#include "peer.h"

int main(int argc, char **argv) {
  dds_entity_t participant = join(argc, argv, 2);
  dds_entity_t guards = endpoint(dds_create_reader, participant, &std_msgs_msg_dds__Bool__desc, "rt", argv[2], "", NULL);
  dds_entity_t cancels = endpoint(dds_create_writer, participant, &action_msgs_srv_dds__CancelGoal_Request__desc, "rq",
                                  argv[3], "/_action/cancel_goalRequest", NULL);
  dds_entity_t waitset = check(dds_create_waitset(participant));
  attach(waitset, guards);
  puts("ready");

  CancelRequest cancel = {.call.client = 1};
  memset(cancel.goal.id, 0xff, sizeof cancel.goal.id);
  for (;;) {
    check(dds_waitset_wait(waitset, NULL, 0, DDS_INFINITY));
    Guard guard;
    dds_sample_info_t info;
    if (take(guards, &guard, &info) && !guard.data) {
      cancel.call.number++;
      check(dds_write(cancels, &cancel));
    }
  }
}
