// The C half of the transport: raw CDR samples, and an inbox that Cyclone's
// receive threads fill and the spinning goroutine empties.
#ifndef ESPALIER_WIRE_H
#define ESPALIER_WIRE_H

#include <dds/dds.h>
#include <dds/version.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WIRE_ENCAPSULATION = 4, WIRE_REQUEST_HEADER = 16 };

// sertype.c

// Makes a keyless topic whose samples are serialized CDR.
dds_entity_t wire_topic(dds_entity_t participant, const char *name, const char *type_name,
                        struct ddsi_sertype **type);
// Writes a payload. With a client other than zero, a request header follows the encapsulation.
dds_return_t wire_write(dds_entity_t writer, const struct ddsi_sertype *type,
                        const unsigned char *payload, size_t size, uint64_t client, int64_t sequence);
const unsigned char *wire_bytes(const struct ddsi_serdata *sample, uint32_t *size);
// Returns the sequence number that the writer gave a sample, or 0 if that is in this participant.
uint64_t wire_number(const struct ddsi_serdata *sample);
// Reads the request header. It returns false if the sample is too short to have one.
bool wire_request_header(const struct ddsi_serdata *sample, uint64_t *client, int64_t *sequence);
void wire_release(struct ddsi_serdata *sample);

// inbox.c

typedef struct wire_inbox wire_inbox;
// A queue is one endpoint's share of the inbox.
typedef struct wire_queue wire_queue;

typedef struct wire_event {
  struct wire_event *next, *previous; // in order of arrival
  struct wire_event *next_of_queue;
  wire_queue *owner;
  struct ddsi_serdata *sample;
  uint64_t queue;
  // A sample, or NULL for a change in what is matched.
  const unsigned char *data;
  uint32_t size;
  uint32_t lost; // samples overwritten just before this one
  uint32_t matched;
  uint64_t writer, number, client;
  int64_t stamp, sequence;
} wire_event;

// The inbox writes to the eventfd when its first event comes.
wire_inbox *wire_inbox_new(int eventfd);
// Points to a flag that is set before that write, and until the events are taken. Read it atomically.
const uint32_t *wire_inbox_filled(const wire_inbox *inbox);
void wire_inbox_free(wire_inbox *inbox);
// Returns all waiting events. They are valid until the next call.
wire_event *wire_inbox_take(wire_inbox *inbox);

// A queue keeps the last depth samples. On a service's queue they have request
// headers, and a client other than zero drops those meant for other clients.
wire_queue *wire_queue_new(wire_inbox *inbox, uint64_t id, uint32_t depth, bool service, uint64_t client);
// The queue's readers and writers must have been deleted.
void wire_queue_free(wire_queue *queue);
dds_entity_t wire_reader(wire_queue *queue, dds_entity_t participant, dds_entity_t topic, const dds_qos_t *qos);
dds_entity_t wire_writer(wire_queue *queue, dds_entity_t participant, dds_entity_t topic, const dds_qos_t *qos);
// Makes a reader of all writers on the graph, or else of all participants. The queue is only told that there is news.
dds_entity_t wire_graph_reader(wire_queue *queue, dds_entity_t participant, bool writers);

#endif
