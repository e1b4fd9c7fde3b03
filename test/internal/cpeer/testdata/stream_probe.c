// As probe.c, but it waits for a Twist whose linear.x is zero.
#include "peer.h"

int main(int argc, char **argv) {
  dds_entity_t participant = join(argc, argv, 2);
  dds_entity_t guards =
      endpoint(dds_create_writer, participant, &std_msgs_msg_dds__Bool__desc, "rt", argv[2], "", NULL);
  dds_entity_t twists =
      endpoint(dds_create_reader, participant, &geometry_msgs_msg_dds__Twist__desc, "rt", argv[3], "", NULL);
  dds_entity_t waitset = check(dds_create_waitset(participant));
  attach(waitset, twists);
  puts("ready");

  for (char line[16]; fgets(line, sizeof line, stdin) != NULL;) {
    Twist twist;
    dds_sample_info_t info;
    while (take(twists, &twist, &info)) continue;
    dds_time_t start = dds_time();
    check(dds_write(guards, &(Guard){.data = false}));
    bool stopped = false;
    while (!stopped && check(dds_waitset_wait_until(waitset, NULL, 0, start + DDS_SECS(1))) > 0) {
      stopped = take(twists, &twist, &info) && twist.linear[0] == 0;
    }
    report(stopped, start, &info);
  }
}
