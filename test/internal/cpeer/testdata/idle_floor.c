// The idle floor: joins the graph, and then wakes 100 times a second to do nothing.
#include "peer.h"

int main(int argc, char **argv) {
  join(argc, argv, 0);
  puts("ready");
  for (;;) dds_sleepfor(DDS_MSECS(10));
}
