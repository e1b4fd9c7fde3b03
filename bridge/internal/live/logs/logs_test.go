package logs_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/live/logs"
)

func TestABlockedReaderCostsLinesAndNoTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log, end := logs.New(writer, zap.InfoLevel)
		log.Info("first")
		synctest.Wait()
		for range 2024 {
			log.Info("more")
		}
		go func() {
			end()
			assert.NoError(t, writer.Close())
		}()
		text, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.Equal(t, 1024, strings.Count(string(text), "INFO more\n"))
		assert.Contains(t, string(text), "1000 log lines were dropped")
	})
}
