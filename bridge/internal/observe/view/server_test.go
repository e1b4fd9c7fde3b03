package view

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, view *View) *Server {
	server, err := Serve(view, "0")
	require.NoError(t, err)
	t.Cleanup(func() {
		view.Finish()
		assert.NoError(t, server.Close())
	})
	require.True(t, strings.HasPrefix(server.URL, "http://127.0.0.1:"), server.URL)
	return server
}

func TestOnlyItsOwnPageMayRead(t *testing.T) {
	server := serve(t, Recorded(""))
	for _, c := range []struct {
		method, host, origin string
		want                 int
	}{
		{want: http.StatusOK},
		{host: "localhost:9000", origin: "http://localhost:9000", want: http.StatusOK},
		{host: "[::1]:9000", want: http.StatusOK},
		{host: "other.example", want: http.StatusForbidden},
		{host: "localhost.other.example", want: http.StatusForbidden},
		{origin: "http://other.example", want: http.StatusForbidden},
		{origin: "null", want: http.StatusForbidden},
		{method: http.MethodPost, want: http.StatusMethodNotAllowed},
	} {
		for _, path := range []string{"", "stream", "export"} {
			request, err := http.NewRequest(c.method, server.URL+path, nil)
			require.NoError(t, err)
			request.Host = cmp.Or(c.host, request.Host)
			request.Header.Set("Origin", c.origin)
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			assert.Equal(t, c.want, response.StatusCode, "%+v /%s", c, path)
		}
	}
}

func TestAViewerHearsTheEndOfARun(t *testing.T) {
	view := Live()
	server := serve(t, view)
	r := start(t, view, `<ReactiveSequence><Open/><Drive/></ReactiveSequence>`)
	response, err := http.Get(server.URL + "stream")
	require.NoError(t, err)
	defer func() { assert.NoError(t, response.Body.Close()) }()
	<-server.Opened
	r.say(false)
	r.tick(0)
	view.Finish()
	view.history.end()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(text), "Drive was halted because Open became false")
}

func TestAPageReadsInTurnsAndStartsAfreshInAnotherRun(t *testing.T) {
	view := Live()
	server := serve(t, view)
	r := start(t, view, `<ReactiveSequence><Open/><Drive/></ReactiveSequence>`)
	turn := func(query string) (text, next string) {
		response, err := http.Get(server.URL + "stream?" + query)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		lines := strings.Split(strings.TrimSpace(string(body)), "\n")
		return string(body), lines[len(lines)-1]
	}
	first, next := turn("run=")
	r.say(false)
	r.tick(0)
	view.Finish()
	view.history.end()
	second, _ := turn("run=" + view.header.Run + "&from=" + next)
	assert.Equal(t, 1, strings.Count(first+second, `"version"`))
	assert.Equal(t, 1, strings.Count(first+second, "mission started"))
	assert.Contains(t, second, "Drive was halted")
	for _, query := range []string{"run=other&from=" + next, "run=" + view.header.Run + "&from=99999999", "run=&from=-1"} {
		afresh, _ := turn(query)
		assert.True(t, strings.HasPrefix(afresh, `{"version"`), query)
	}
}

func TestATakenPortIsNamed(t *testing.T) {
	address := strings.Trim(strings.TrimPrefix(serve(t, Recorded("")).URL, "http:"), "/")
	_, err := Serve(Recorded(""), address)
	assert.ErrorContains(t, err, address)
}
