package bag

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// SQLite keeps a table as a tree of pages, and adds an inner page only after
// the hundreds of leaves below it. A cut therefore hides rows that lie whole
// before it. This file finds those leaves and gives them new inner pages, in
// memory, so that SQLite can reach them (https://sqlite.org/fileformat.html).

const (
	innerPage = 0x05
	leafPage  = 0x0d
	// lockOffset is the start of SQLite's lock-byte page, which holds no data.
	lockOffset = 1 << 30
)

// pageLayout is what the file's header says of its pages.
type pageLayout struct {
	pageSize, usable, pages int64
}

func readPageLayout(p part) (g pageLayout, ok bool) {
	var header [32]byte
	if _, err := p.file.ReadAt(header[:], 0); err != nil {
		return g, false
	}
	g.pageSize, g.pages = int64(binary.BigEndian.Uint16(header[16:])), int64(binary.BigEndian.Uint32(header[28:]))
	if g.pageSize == 1 {
		g.pageSize = 1 << 16
	}
	g.usable = g.pageSize - int64(header[20])
	return g, true
}

// relinked is a file with some pages replaced, and more after a gap.
type relinked struct {
	pageLayout
	file    io.ReaderAt
	patches map[int64][]byte // by page number, from 1
}

// ReadAt reads within one page, which is all that SQLite asks.
func (r *relinked) ReadAt(into []byte, offset int64) (int, error) {
	within := offset % r.pageSize
	into = into[:min(int64(len(into)), r.pageSize-within)]
	if page, ok := r.patches[offset/r.pageSize+1]; ok {
		return copy(into, page[within:]), nil
	}
	if n, err := r.file.ReadAt(into, offset); n < len(into) {
		// At a plain end of file, SQLite would make up zeros.
		return 0, fmt.Errorf("the page at offset %d is lost: %s", offset, err.Error())
	}
	return len(into), nil
}

// subtree is a page, and the first and last row IDs under it.
type subtree struct{ page, first, last int64 }

// relink returns the part with every whole leaf of messages under root.
func relink(p part, g pageLayout, root int64) (part, error) {
	g.pages = max(g.pages, p.size/g.pageSize)
	r := &relinked{pageLayout: g, file: io.NewSectionReader(p.file, 0, p.size), patches: map[int64][]byte{}}
	level, err := r.findLeaves(p.size / g.pageSize)
	if err != nil || len(level) == 0 || root < 2 || g.pages > math.MaxInt32 ||
		slices.ContainsFunc(level, func(leaf subtree) bool { return leaf.page == root }) {
		return p, err
	}
	for len(level) > 1 {
		level = r.addParents(level)
	}
	top, first := make([]byte, g.pageSize), make([]byte, g.pageSize)
	_, topErr := r.ReadAt(top, (level[0].page-1)*g.pageSize)
	_, firstErr := r.ReadAt(first, 0)
	binary.BigEndian.PutUint32(first[28:], uint32(r.pages))
	r.patches[1], r.patches[root] = first, top
	return part{name: p.name, file: r, size: r.pages * g.pageSize}, errors.Join(topErr, firstErr)
}

// findLeaves lists the leaves that hold messages, in the order of their rows.
func (r *relinked) findLeaves(pages int64) ([]subtree, error) {
	var found []subtree
	page := make([]byte, r.pageSize)
	for number := int64(2); number <= pages; number++ {
		if _, err := r.ReadAt(page, (number-1)*r.pageSize); err != nil {
			return nil, err
		}
		if cells := int(binary.BigEndian.Uint16(page[3:])); page[0] == leafPage && cells > 0 {
			first, firstOK := messageRow(page, 0)
			if last, lastOK := messageRow(page, cells-1); firstOK && lastOK && first <= last {
				found = append(found, subtree{number, first, last})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b subtree) int { return cmp.Compare(a.first, b.first) })
	var leaves []subtree
	for _, leaf := range found {
		if len(leaves) == 0 || leaf.first > leaves[len(leaves)-1].last { // not a stale copy
			leaves = append(leaves, leaf)
		}
	}
	return leaves, nil
}

// messageRow returns the row ID of a leaf's cell, if its columns are a
// message's: the ID itself, which is stored as NULL, two integers and a blob.
func messageRow(page []byte, cell int) (id int64, ok bool) {
	pointer := 8 + 2*cell
	if pointer+2 > len(page) {
		return 0, false
	}
	rest := page[min(int(binary.BigEndian.Uint16(page[pointer:])), len(page)):]
	var numbers [7]int64 // the size, the ID, the header's size, four column types
	for i := range numbers {
		for more := true; more; rest = rest[1:] {
			if len(rest) == 0 || numbers[i] >= 1<<49 {
				return 0, false
			}
			numbers[i], more = numbers[i]<<7|int64(rest[0]&0x7f), rest[0] >= 0x80
		}
	}
	const firstBlobType = 12
	return numbers[1], numbers[3] == 0 && max(numbers[4], numbers[5]) < firstBlobType &&
		numbers[6] >= firstBlobType && numbers[6]%2 == 0
}

// addParents shares children out evenly, since a page may not have just one.
func (r *relinked) addParents(children []subtree) (parents []subtree) {
	const headerSize, maxCellSize = 12, 2 + 4 + 8
	for left := len(children)/int((r.usable-headerSize)/maxCellSize) + 1; left > 0; left-- {
		group := children[:len(children)/left]
		children = children[len(group):]
		page, content, last := make([]byte, r.pageSize), int(r.usable), group[len(group)-1]
		for i, child := range group[:len(group)-1] {
			cell := binary.BigEndian.AppendUint32(nil, uint32(child.page))
			for shift := 49; shift > 0; shift -= 7 {
				cell = append(cell, byte(child.last>>shift)|0x80)
			}
			cell = append(cell, byte(child.last)&0x7f)
			content -= len(cell)
			copy(page[content:], cell)
			binary.BigEndian.PutUint16(page[headerSize+2*i:], uint16(content))
		}
		page[0] = innerPage
		binary.BigEndian.PutUint16(page[3:], uint16(len(group)-1))
		binary.BigEndian.PutUint16(page[5:], uint16(content))
		binary.BigEndian.PutUint32(page[8:], uint32(last.page))
		r.pages++
		if (r.pages-1)*r.pageSize == lockOffset {
			r.pages++
		}
		r.patches[r.pages] = page
		parents = append(parents, subtree{r.pages, group[0].first, last.last})
	}
	return parents
}
