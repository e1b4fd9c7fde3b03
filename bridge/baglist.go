package bridge

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// BagListing is what a bag holds. Times are nanoseconds since 1970, and 0
// where there is no message.
type BagListing struct {
	Storage      string              `json:"storage"` // "sqlite3" or "mcap"
	Files        []string            `json:"files"`
	MessageCount int64               `json:"message_count"`
	First        int64               `json:"first_timestamp_ns"`
	Last         int64               `json:"last_timestamp_ns"`
	Topics       map[string]BagTopic `json:"topics"`
	// Warnings name the files that are missing or cut short.
	Warnings []string `json:"warnings,omitempty"`
}

// BagTopic is one topic of a [BagListing].
type BagTopic struct {
	Type         string `json:"type"`
	MessageCount int64  `json:"message_count"`
	First        int64  `json:"first_timestamp_ns"`
	Last         int64  `json:"last_timestamp_ns"`
	Latched      bool   `json:"latched"`
}

// ListBag counts the messages of a rosbag2 folder, or of one .db3 or .mcap
// file. It reads the whole bag, and ignores the counts in metadata.yaml.
func ListBag(path string) (*BagListing, error) {
	r, err := bag.Open(runs.Latest(path))
	if err != nil {
		return nil, err
	}
	tallies, err := r.Count()
	if err := errors.Join(err, r.Close()); err != nil {
		return nil, err
	}
	listing := &BagListing{
		Storage: r.Storage, Files: r.Files, First: r.Start, Last: r.End,
		Topics: map[string]BagTopic{}, Warnings: r.Warnings,
	}
	for _, t := range r.Topics {
		tally := tallies[t]
		listing.MessageCount += tally.Count
		// A name that was recorded with two types is listed under the first.
		topic := listing.Topics[t.Name]
		if topic.MessageCount == 0 {
			topic = BagTopic{Type: t.Type, First: tally.First, Last: tally.Last, Latched: t.TransientLocal}
		} else if tally.Count > 0 {
			topic.First, topic.Last = min(topic.First, tally.First), max(topic.Last, tally.Last)
		}
		topic.MessageCount += tally.Count
		listing.Topics[t.Name] = topic
	}
	return listing, nil
}
