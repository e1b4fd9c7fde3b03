//go:build cgo && linux

// A Cyclone DDS type whose samples stay serialized, so that one type serves every message.
#include "wire.h"

#include <dds/ddsi/ddsi_serdata.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#if DDS_VERSION_MAJOR >= 11
#include <dds/ddsi/ddsi_radmin.h>
#else
#include <dds/ddsi/q_radmin.h>
#define ddsi_rdata nn_rdata
#define DDSI_RMSG_PAYLOADOFF NN_RMSG_PAYLOADOFF
#define DDSI_RDATA_SUBMSG_OFF NN_RDATA_SUBMSG_OFF
#define DDSI_RDATA_PAYLOAD_OFF NN_RDATA_PAYLOAD_OFF
#endif

// RTPS puts the writer's sequence number here in DATA and DATA_FRAG, as a high and a low word.
enum { SEQUENCE_NUMBER_OFFSET = 16 };

typedef struct {
  struct ddsi_serdata base;
  uint64_t number; // the writer's sequence number, or 0
  uint32_t size;
  unsigned char data[];
} blob;

static blob *blob_new(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, size_t size) {
  // Cyclone reads up to the next multiple of four.
  size_t padded = (size + 3) & ~(size_t)3;
  blob *b = padded <= UINT32_MAX ? malloc(sizeof *b + padded) : NULL;
  if (b == NULL) return NULL;
  ddsi_serdata_init(&b->base, type, kind);
  b->base.hash = type->serdata_basehash;
  b->number = 0;
  b->size = (uint32_t)padded;
  memset(b->data + size, 0, padded - size);
  return b;
}

static struct ddsi_serdata *from_fragments(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                           const struct ddsi_rdata *fragment, size_t size) {
  blob *b = blob_new(type, kind, size);
  if (b == NULL) return NULL;
  // Cyclone has no call for the sequence number. Read it from the submessage, which is in this machine's byte order.
  const unsigned char *submessage = DDSI_RMSG_PAYLOADOFF(fragment->rmsg, DDSI_RDATA_SUBMSG_OFF(fragment));
  uint32_t words[2];
  memcpy(words, submessage + SEQUENCE_NUMBER_OFFSET, sizeof words);
  b->number = (uint64_t)words[0] << 32 | words[1];
  // Fragments come in order, but may overlap.
  for (size_t done = 0; fragment != NULL; fragment = fragment->nextfrag) {
    size_t end = fragment->maxp1 < size ? fragment->maxp1 : size;
    if (end <= done) continue;
    const unsigned char *bytes = DDSI_RMSG_PAYLOADOFF(fragment->rmsg, DDSI_RDATA_PAYLOAD_OFF(fragment));
    memcpy(b->data + done, bytes + (done - fragment->min), end - done);
    done = end;
  }
  return &b->base;
}

static struct ddsi_serdata *from_vectors(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                         ddsrt_msg_iovlen_t count, const ddsrt_iovec_t *vectors, size_t size) {
  blob *b = blob_new(type, kind, size);
  if (b == NULL) return NULL;
  size_t done = 0;
  for (ddsrt_msg_iovlen_t i = 0; i < count; i++) {
    size_t length = vectors[i].iov_len < size - done ? vectors[i].iov_len : size - done;
    memcpy(b->data + done, vectors[i].iov_base, length);
    done += length;
  }
  return &b->base;
}

static struct ddsi_serdata *empty_key(const struct ddsi_sertype *type) {
  blob *b = blob_new(type, SDK_KEY, WIRE_ENCAPSULATION);
  if (b == NULL) return NULL;
  memcpy(b->data, "\0\1\0\0", WIRE_ENCAPSULATION);
  return &b->base;
}

static struct ddsi_serdata *to_untyped(const struct ddsi_serdata *d) {
  struct ddsi_serdata *key = empty_key(d->type);
  if (key != NULL) key->type = NULL;
  return key;
}

static uint32_t get_size(const struct ddsi_serdata *d) { return ((const blob *)d)->size; }

static void to_bytes(const struct ddsi_serdata *d, size_t offset, size_t size, void *out) {
  memcpy(out, ((const blob *)d)->data + offset, size);
}

static struct ddsi_serdata *lend_bytes(const struct ddsi_serdata *d, size_t offset, size_t size, ddsrt_iovec_t *out) {
  out->iov_base = ((blob *)d)->data + offset;
  out->iov_len = size;
  return ddsi_serdata_ref(d);
}

static void free_blob(struct ddsi_serdata *d) { free(d); }

static void free_type(struct ddsi_sertype *type) {
  ddsi_sertype_fini(type);
  free(type);
}

// Cyclone requires the rest, but there are no keys and no deserialized samples for it to work on.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static void return_bytes(struct ddsi_serdata *d, const ddsrt_iovec_t *lent) { ddsi_serdata_unref(d); }
static bool same_key(const struct ddsi_serdata *a, const struct ddsi_serdata *b) { return true; }
static struct ddsi_serdata *from_keyhash(const struct ddsi_sertype *type, const struct ddsi_keyhash *hash) {
  return empty_key(type);
}
static struct ddsi_serdata *from_sample(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, const void *s) {
  return kind == SDK_KEY ? empty_key(type) : NULL;
}
static bool to_sample(const struct ddsi_serdata *d, void *s, void **buffer, void *limit) { return false; }
static bool key_to_sample(const struct ddsi_sertype *type, const struct ddsi_serdata *d, void *s, void **buffer,
                          void *limit) {
  return true;
}
static size_t print(const struct ddsi_sertype *type, const struct ddsi_serdata *d, char *out, size_t size) {
  out[0] = 0;
  return 0;
}
static void get_keyhash(const struct ddsi_serdata *d, struct ddsi_keyhash *out, bool md5) { memset(out, 0, sizeof *out); }
static void zero_samples(const struct ddsi_sertype *type, void *samples, size_t count) {}
static void realloc_samples(void **out, const struct ddsi_sertype *type, void *old, size_t before, size_t count) {
  memset(out, 0, count * sizeof *out);
}
static void free_samples(const struct ddsi_sertype *type, void **samples, size_t count, dds_free_op_t op) {}
static bool same_type(const struct ddsi_sertype *a, const struct ddsi_sertype *b) { return true; }
static uint32_t hash_type(const struct ddsi_sertype *type) { return 0; }
#pragma GCC diagnostic pop

static const struct ddsi_serdata_ops sample_ops = {
    .eqkey = same_key,
    .get_size = get_size,
    .from_ser = from_fragments,
    .from_ser_iov = from_vectors,
    .from_keyhash = from_keyhash,
    .from_sample = from_sample,
    .to_ser = to_bytes,
    .to_ser_ref = lend_bytes,
    .to_ser_unref = return_bytes,
    .to_sample = to_sample,
    .to_untyped = to_untyped,
    .untyped_to_sample = key_to_sample,
    .free = free_blob,
    .print = print,
    .get_keyhash = get_keyhash,
};

static const struct ddsi_sertype_ops type_ops = {
    .version = ddsi_sertype_v0,
    .free = free_type,
    .zero_samples = zero_samples,
    .realloc_samples = realloc_samples,
    .free_samples = free_samples,
    .equal = same_type,
    .hash = hash_type,
};

dds_entity_t wire_topic(dds_entity_t participant, const char *name, const char *type_name,
                        struct ddsi_sertype **type) {
  *type = calloc(1, sizeof **type);
  if (*type == NULL) return DDS_RETCODE_OUT_OF_RESOURCES;
  ddsi_sertype_init_flags(*type, type_name, &type_ops, &sample_ops, DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  dds_entity_t topic = dds_create_topic_sertype(participant, name, type, NULL, NULL, NULL);
  if (topic < 0) free_type(*type);
  return topic;
}

// The request header is in the byte order of its payload. The swap is its own inverse.
static uint64_t in_order_of(const unsigned char *payload, uint64_t value) {
  return payload[1] & 1 ? htole64(value) : htobe64(value);
}

dds_return_t wire_write(dds_entity_t writer, const struct ddsi_sertype *type,
                        const unsigned char *payload, size_t size, uint64_t client, int64_t sequence) {
  if (size < WIRE_ENCAPSULATION) return DDS_RETCODE_BAD_PARAMETER;
  size_t extra = client != 0 ? WIRE_REQUEST_HEADER : 0;
  blob *b = blob_new(type, SDK_DATA, size + extra);
  if (b == NULL) return DDS_RETCODE_OUT_OF_RESOURCES;
  uint64_t header[2] = {in_order_of(payload, client), in_order_of(payload, (uint64_t)sequence)};
  memcpy(b->data, payload, WIRE_ENCAPSULATION);
  memcpy(b->data + WIRE_ENCAPSULATION, header, extra);
  memcpy(b->data + WIRE_ENCAPSULATION + extra, payload + WIRE_ENCAPSULATION, size - WIRE_ENCAPSULATION);
  return dds_writecdr(writer, &b->base);
}

const unsigned char *wire_bytes(const struct ddsi_serdata *sample, uint32_t *size) {
  *size = get_size(sample);
  return ((const blob *)sample)->data;
}

uint64_t wire_number(const struct ddsi_serdata *sample) { return ((const blob *)sample)->number; }

bool wire_request_header(const struct ddsi_serdata *sample, uint64_t *client, int64_t *sequence) {
  const blob *b = (const blob *)sample;
  uint64_t header[2];
  if (b->size < WIRE_ENCAPSULATION + sizeof header) return false;
  memcpy(header, b->data + WIRE_ENCAPSULATION, sizeof header);
  *client = in_order_of(b->data, header[0]);
  *sequence = (int64_t)in_order_of(b->data, header[1]);
  return true;
}

void wire_release(struct ddsi_serdata *sample) { ddsi_serdata_unref(sample); }
