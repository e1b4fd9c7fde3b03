// For each line of input, publishes a false guard and reports when a cancel came.
#include "peer.h"

int main(int argc, char **argv) {
  dds_entity_t participant = join(argc, argv, 2);
  dds_entity_t guards = endpoint(dds_create_writer, participant, &std_msgs_msg_dds__Bool__desc, "rt", argv[2], "", NULL);
  dds_entity_t cancels = endpoint(dds_create_reader, participant, &action_msgs_srv_dds__CancelGoal_Request__desc, "rq",
                                  argv[3], "/_action/cancel_goalRequest", NULL);
  dds_entity_t waitset = check(dds_create_waitset(participant));
  attach(waitset, cancels);
  puts("ready");

  for (char line[16]; fgets(line, sizeof line, stdin) != NULL;) {
    CancelRequest cancel;
    dds_sample_info_t info;
    while (take(cancels, &cancel, &info)) continue;
    dds_time_t start = dds_time();
    check(dds_write(guards, &(Guard){.data = false}));
    check(dds_waitset_wait(waitset, NULL, 0, DDS_SECS(1)));
    report(take(cancels, &cancel, &info), start, &info);
  }
}
