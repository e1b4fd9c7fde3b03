// A NavigateToPose server that, for each line of input, publishes a false guard and reports when a cancel came.
//
// The server itself takes the time. A probe beside it would wait for a core while the server ends
// the goal, and the floor, which has no goal, would be spared that wait.
#include <pthread.h>
#include <stdatomic.h>

#include "navigate_server.h"

static dds_entity_t guards;
static _Atomic dds_time_t published; // or 0 once its cancel has come

static void *publish_guards(void *unused) {
  for (char line[16]; fgets(line, sizeof line, stdin) != NULL;) {
    published = dds_time();
    check(dds_write(guards, &(Guard){.data = false}));
  }
  return unused;
}

static void report_cancel(const CancelRequest *r, const dds_sample_info_t *info) {
  (void)r;
  dds_time_t start = atomic_exchange(&published, 0);
  if (start != 0) report(true, start, info);
}

int main(int argc, char **argv) {
  dds_entity_t participant = join(argc, argv, 2);
  guards = endpoint(dds_create_writer, participant, &std_msgs_msg_dds__Bool__desc, "rt", argv[2], "", NULL);
  pthread_t publisher;
  if (pthread_create(&publisher, NULL, publish_guards, NULL) != 0) return 1;
  run_server(participant, argv[3], report_cancel);
}
