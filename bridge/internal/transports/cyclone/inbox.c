//go:build cgo && linux

// Listeners move each sample from its reader into one list, on the thread
// that received it. Unlike a DDS wait set, that keeps the order across
// readers, counts what is overwritten, drops other clients' replies without a
// wake-up, and lets Spin wait on the steady clock.
#include "wire.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

// Bounds for a node that does not spin. The newest sample is kept whatever its size.
enum { MAX_BYTES_PER_PORT = 32 << 20, MAX_NOTICES_PER_PORT = 64, MAX_SPARED = 64 };

struct wire_inbox {
  pthread_mutex_t lock; // guards the list of events, and every queue
  wire_event *first, *last;
  wire_event *taken;
  int eventfd;
  uint32_t filled;
};

typedef struct {
  wire_event *oldest, *newest;
  uint32_t count;
  size_t bytes;
} event_list;

struct wire_queue {
  wire_inbox *inbox;
  pthread_mutex_t taking; // keeps samples in order between the reader and the inbox
  uint64_t id, client;
  uint32_t depth;
  bool service;
  event_list samples, notices;
};

static void free_events(wire_event *e) {
  while (e != NULL) {
    wire_event *next = e->next;
    if (e->sample != NULL) wire_release(e->sample);
    free(e);
    e = next;
  }
}

wire_inbox *wire_inbox_new(int eventfd) {
  wire_inbox *inbox = calloc(1, sizeof *inbox);
  if (inbox == NULL) abort();
  pthread_mutex_init(&inbox->lock, NULL);
  inbox->eventfd = eventfd;
  return inbox;
}

const uint32_t *wire_inbox_filled(const wire_inbox *inbox) { return &inbox->filled; }

void wire_inbox_free(wire_inbox *inbox) {
  free_events(inbox->taken);
  pthread_mutex_destroy(&inbox->lock);
  free(inbox);
}

wire_event *wire_inbox_take(wire_inbox *inbox) {
  free_events(inbox->taken);
  pthread_mutex_lock(&inbox->lock);
  inbox->taken = inbox->first;
  inbox->first = inbox->last = NULL;
  __atomic_store_n(&inbox->filled, 0, __ATOMIC_SEQ_CST);
  for (wire_event *e = inbox->taken; e != NULL; e = e->next) {
    e->owner->samples = e->owner->notices = (event_list){0};
  }
  pthread_mutex_unlock(&inbox->lock);
  return inbox->taken;
}

// drop takes out the event that follows before in its list, or the oldest if that is NULL.
static void drop(wire_inbox *inbox, event_list *list, wire_event *before) {
  wire_event **link = before != NULL ? &before->next_of_queue : &list->oldest;
  wire_event *e = *link;
  *link = e->next_of_queue;
  list->count--;
  list->bytes -= e->size;
  if (*link != NULL) (*link)->lost += e->lost + 1;
  *(e->previous != NULL ? &e->previous->next : &inbox->first) = e->next;
  *(e->next != NULL ? &e->next->previous : &inbox->last) = e->previous;
  e->next = NULL;
  free_events(e);
}

// last_spared finds the end of the oldest samples that are each their writer's last, so that one
// writer's burst does not push out another's stop. It gives NULL if the oldest must go.
static wire_event *last_spared(const event_list *list) {
  wire_event *before = NULL, *e = list->oldest;
  for (int spared = 0; e != NULL && spared <= MAX_SPARED; spared++, before = e, e = e->next_of_queue) {
    for (const wire_event *later = e->next_of_queue; later != NULL; later = later->next_of_queue) {
      if (later->writer == e->writer) return before;
    }
  }
  return NULL;
}

static void push(wire_queue *queue, event_list *list, uint32_t depth, wire_event value) {
  wire_inbox *inbox = queue->inbox;
  wire_event *e = malloc(sizeof *e);
  if (e == NULL) abort();
  *e = value;
  e->owner = queue;
  e->queue = queue->id;

  pthread_mutex_lock(&inbox->lock);
  bool was_empty = inbox->first == NULL;
  e->previous = inbox->last;
  *(was_empty ? &inbox->first : &inbox->last->next) = e;
  inbox->last = e;
  __atomic_store_n(&inbox->filled, 1, __ATOMIC_SEQ_CST);
  *(list->count == 0 ? &list->oldest : &list->newest->next_of_queue) = e;
  list->newest = e;
  list->count++;
  list->bytes += e->size;
  while (list->count > depth || (list->count > 1 && list->bytes > MAX_BYTES_PER_PORT)) {
    drop(inbox, list, queue->service ? NULL : last_spared(list));
  }
  pthread_mutex_unlock(&inbox->lock);

  if (was_empty) eventfd_write(inbox->eventfd, 1);
}

static bool is_for(const wire_queue *queue, wire_event *e) {
  if (!queue->service) return true;
  return wire_request_header(e->sample, &e->client, &e->sequence) && (queue->client == 0 || queue->client == e->client);
}

static void on_data(dds_entity_t reader, void *arg) {
  enum { BATCH = 16 };
  wire_queue *queue = arg;
  struct ddsi_serdata *samples[BATCH];
  dds_sample_info_t infos[BATCH];
  dds_return_t count;
  pthread_mutex_lock(&queue->taking);
  do {
    count = dds_takecdr(reader, samples, BATCH, infos, DDS_ANY_STATE);
    for (dds_return_t i = 0; i < count; i++) {
      wire_event e = {.sample = samples[i], .writer = infos[i].publication_handle, .stamp = infos[i].source_timestamp};
      if (infos[i].valid_data && is_for(queue, &e)) {
        e.data = wire_bytes(e.sample, &e.size);
        e.number = wire_number(e.sample);
        push(queue, &queue->samples, queue->depth, e);
      } else {
        wire_release(e.sample);
      }
    }
  } while (count == BATCH);
  pthread_mutex_unlock(&queue->taking);
}

static void notify(wire_queue *queue, uint32_t matched) {
  push(queue, &queue->notices, MAX_NOTICES_PER_PORT, (wire_event){.matched = matched});
}

static void on_writers(dds_entity_t reader, const dds_subscription_matched_status_t status, void *queue) {
  (void)reader;
  notify(queue, status.current_count);
}

static void on_readers(dds_entity_t writer, const dds_publication_matched_status_t status, void *queue) {
  (void)writer;
  notify(queue, status.current_count);
}

static void on_news(dds_entity_t reader, void *queue) {
  (void)reader;
  notify(queue, 0);
}

wire_queue *wire_queue_new(wire_inbox *inbox, uint64_t id, uint32_t depth, bool service, uint64_t client) {
  wire_queue *queue = malloc(sizeof *queue);
  if (queue == NULL) abort();
  *queue = (wire_queue){.inbox = inbox, .id = id, .depth = depth, .service = service, .client = client};
  pthread_mutex_init(&queue->taking, NULL);
  return queue;
}

void wire_queue_free(wire_queue *queue) {
  pthread_mutex_lock(&queue->inbox->lock);
  while (queue->samples.count > 0) drop(queue->inbox, &queue->samples, NULL);
  while (queue->notices.count > 0) drop(queue->inbox, &queue->notices, NULL);
  pthread_mutex_unlock(&queue->inbox->lock);
  pthread_mutex_destroy(&queue->taking);
  free(queue);
}

dds_entity_t wire_reader(wire_queue *queue, dds_entity_t participant, dds_entity_t topic, const dds_qos_t *qos) {
  dds_listener_t *listener = dds_create_listener(queue);
  dds_lset_data_available(listener, on_data);
  dds_lset_subscription_matched(listener, on_writers);
  dds_entity_t reader = dds_create_reader(participant, topic, qos, listener);
  dds_delete_listener(listener);
  // Latched samples can come before the reader can be taken from.
  if (reader > 0) on_data(reader, queue);
  return reader;
}

dds_entity_t wire_writer(wire_queue *queue, dds_entity_t participant, dds_entity_t topic, const dds_qos_t *qos) {
  dds_listener_t *listener = dds_create_listener(queue);
  if (queue->service) dds_lset_publication_matched(listener, on_readers);
  dds_entity_t writer = dds_create_writer(participant, topic, qos, listener);
  dds_delete_listener(listener);
  return writer;
}

dds_entity_t wire_graph_reader(wire_queue *queue, dds_entity_t participant, bool writers) {
  dds_entity_t topic = writers ? DDS_BUILTIN_TOPIC_DCPSPUBLICATION : DDS_BUILTIN_TOPIC_DCPSPARTICIPANT;
  dds_listener_t *listener = dds_create_listener(queue);
  dds_lset_data_available(listener, on_news);
  dds_entity_t reader = dds_create_reader(participant, topic, NULL, listener);
  dds_delete_listener(listener);
  return reader;
}
