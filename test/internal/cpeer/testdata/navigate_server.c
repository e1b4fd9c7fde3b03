// A NavigateToPose server that prints each goal and cancel.
#include "navigate_server.h"

static void print_cancel(const CancelRequest *r, const dds_sample_info_t *info) {
  (void)info;
  print_id("cancel", r->goal.id);
  printf(" stamp=%d.%09u\n", r->goal.stamp.sec, r->goal.stamp.nanosec);
}

int main(int argc, char **argv) {
  dds_entity_t participant = join(argc, argv, 1);
  run_server(participant, argv[2], print_cancel);
}
