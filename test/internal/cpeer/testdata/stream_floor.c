// The latency floor of a stream: sends one zero Twist for each false sample, and does nothing else.
#include "peer.h"

int main(int argc, char **argv) {
  dds_entity_t participant = join(argc, argv, 2);
  dds_entity_t guards =
      endpoint(dds_create_reader, participant, &std_msgs_msg_dds__Bool__desc, "rt", argv[2], "", NULL);
  dds_entity_t stops =
      endpoint(dds_create_writer, participant, &geometry_msgs_msg_dds__Twist__desc, "rt", argv[3], "", NULL);
  dds_entity_t waitset = check(dds_create_waitset(participant));
  attach(waitset, guards);
  puts("ready");

  for (;;) {
    check(dds_waitset_wait(waitset, NULL, 0, DDS_INFINITY));
    Guard guard;
    dds_sample_info_t info;
    if (take(guards, &guard, &info) && !guard.data) check(dds_write(stops, &(Twist){0}));
  }
}
