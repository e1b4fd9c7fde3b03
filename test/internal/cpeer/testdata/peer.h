// What the C peers share: ROS 2's names and QoS on plain Cyclone DDS.
#include <dds/dds.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "ros.h"

typedef std_msgs_msg_dds__Bool_ Guard;
typedef geometry_msgs_msg_dds__Twist_ Twist;
typedef action_msgs_srv_dds__CancelGoal_Request_ CancelRequest;
typedef action_msgs_srv_dds__CancelGoal_Response_ CancelResponse;

typedef dds_entity_t create_endpoint(dds_entity_t, dds_entity_t, const dds_qos_t *, const dds_listener_t *);

static inline dds_entity_t check(dds_return_t result) {
  if (result < 0) {
    fprintf(stderr, "DDS: %s\n", dds_strretcode(result));
    exit(1);
  }
  return result;
}

// The first argument is the domain. CYCLONEDDS_URI keeps it on loopback.
static inline dds_entity_t join(int argc, char **argv, int names) {
  if (argc != 2 + names) {
    fprintf(stderr, "%s takes a domain and %d full ROS names\n", argv[0], names);
    exit(2);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL); // so that a test that times out leaves nothing behind
  setvbuf(stdout, NULL, _IOLBF, 0);
  return check(dds_create_participant((dds_domainid_t)atoi(argv[1]), NULL, NULL));
}

// Makes a reliable reader or writer of the topic prefix+name+suffix. A tag is "serviceid" or "clientid".
static inline dds_entity_t endpoint(create_endpoint *create, dds_entity_t participant, const dds_topic_descriptor_t *type,
                                    const char *prefix, const char *name, const char *suffix, const char *tag) {
  char text[512];
  snprintf(text, sizeof text, "%s%s%s", prefix, name, suffix);
  dds_entity_t topic = check(dds_create_topic(participant, type, text, NULL, NULL));
  dds_qos_t *qos = dds_create_qos();
  bool latched = strcmp(suffix, "/_action/status") == 0;
  dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_INFINITY);
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, latched ? 1 : 10);
  dds_qset_durability(qos, latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  if (tag != NULL) dds_qset_userdata(qos, text, (size_t)snprintf(text, sizeof text, "%s=%d;", tag, (int)getpid()));
  dds_entity_t made = check(create(participant, topic, qos, NULL));
  dds_delete_qos(qos);
  return made;
}

static inline void attach(dds_entity_t waitset, dds_entity_t reader) {
  check(dds_waitset_attach(waitset, check(dds_create_readcondition(reader, DDS_ANY_STATE)), 0));
}

// Takes the next sample, if there is one. Strings in it are reused by the next take.
static inline bool take(dds_entity_t reader, void *sample, dds_sample_info_t *info) {
  while (check(dds_take(reader, &sample, info, 1, 1)) > 0) {
    if (info->valid_data) return true;
  }
  return false;
}

// Prints the nanoseconds until an answer came, and until its sender began to write it.
static inline void report(bool came, dds_time_t start, const dds_sample_info_t *answer) {
  if (came) {
    printf("%lld %lld\n", (long long)(dds_time() - start), (long long)(answer->source_timestamp - start));
  } else {
    puts("none");
  }
}
