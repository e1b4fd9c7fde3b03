package recording

import (
	"errors"
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/observe/runs"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
)

// limitParts is how many files a limit is divided among. One more such share is kept free for what comes next.
const limitParts = 8

// disk is a recording's bag, with the earlier runs that share its limit.
type disk struct {
	*bag.Writer
	// earlier is nil for a recording that has its folder to itself.
	earlier *runs.Folder
	folder  string
	limit   int64
}

func openDisk(folder string, options Options) (d *disk, err error) {
	d = &disk{limit: options.Limit}
	if options.Add {
		if d.earlier, err = runs.Open(folder); err != nil {
			return nil, err
		}
		folder = d.earlier.Next
	}
	d.folder = folder
	if err = d.makeRoom(); err == nil {
		d.Writer, err = bag.Create(folder, bag.WriterOptions{
			Compress: true, Distro: options.Node.Distro, ChunkSize: int(min(options.Limit/limitParts/4, 768<<10)),
			CustomData: map[string]string{runs.Mark: fmt.Sprint(Version)},
		})
	}
	if err != nil {
		if d.earlier != nil {
			d.earlier.Discard()
		}
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *disk) size() (size int64) {
	if d.Writer != nil {
		size += d.Size()
	}
	if d.earlier != nil {
		size += d.earlier.Size()
	}
	return size
}

// makeRoom deletes the oldest parts, of whichever run, but never the one that is being written.
func (d *disk) makeRoom() (err error) {
	for dropped := true; dropped && err == nil && d.size() > d.limit-d.limit/limitParts; {
		dropped = false
		if d.earlier != nil {
			dropped, err = d.earlier.DropOldest()
		}
		if !dropped && d.Writer != nil {
			dropped, err = d.DropOldest()
		}
	}
	return err
}

// Close finishes the bag, and lets go of the folder.
func (d *disk) Close() (err error) {
	if d.Writer != nil {
		err = d.Writer.Close()
	}
	if d.earlier != nil {
		err = errors.Join(err, d.earlier.Close())
	}
	return err
}
