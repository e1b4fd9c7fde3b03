//go:build rcl && !vetonly

// rmw_cyclonedds names a sample's publisher by an instance handle, and the same
// publisher on the graph by its GUID. Only Cyclone DDS can relate the two. The
// RMW is chosen at run time, so its public calls are looked up and not linked.
#include "shim.h"

#include <dlfcn.h>
#include <string.h>

enum { BUILTIN_TOPIC_DCPSPUBLICATION = 0x7fff0003 };

uint64_t shim_cyclone_handle(uint32_t domain, const uint8_t *guid) {
  void *rmw = dlopen("librmw_cyclonedds_cpp.so", RTLD_LAZY | RTLD_NOLOAD);
  if (!rmw) {
    return 0;
  }
  int32_t (*lookup_participant)(uint32_t, int32_t *, size_t) = dlsym(rmw, "dds_lookup_participant");
  int32_t (*create_reader)(int32_t, int32_t, const void *, const void *) = dlsym(rmw, "dds_create_reader");
  uint64_t (*lookup_instance)(int32_t, const void *) = dlsym(rmw, "dds_lookup_instance");
  int32_t (*delete_entity)(int32_t) = dlsym(rmw, "dds_delete");

  uint64_t handle = 0;
  int32_t participant;
  if (lookup_participant && create_reader && lookup_instance && delete_entity &&
      lookup_participant(domain, &participant, 1) > 0) {
    // A sample of the topic begins with the GUID, which is its key.
    uint64_t sample[16] = {0};
    memcpy(sample, guid, 16);
    int32_t reader = create_reader(participant, BUILTIN_TOPIC_DCPSPUBLICATION, NULL, NULL);
    handle = lookup_instance(reader, sample);
    delete_entity(reader);
  }
  dlclose(rmw);
  return handle;
}
