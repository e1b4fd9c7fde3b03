// Package files reads users' files within a limit of size. Any package may import it.
package files

import (
	"errors"
	"io"
	"os"
)

// ReadLimited is os.ReadFile, but stops one byte past limit. So the caller can refuse a file that is too large,
// even an endless one.
func ReadLimited(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	return data, errors.Join(err, file.Close())
}
