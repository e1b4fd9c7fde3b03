package view

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"regexp"
	"strings"
)

//go:embed web/index.html web/css/*.css web/src/*.js web/bundle
var web embed.FS

// Export writes the page with the history inside it, as one file that needs no server.
func (v *View) Export(w io.Writer) error {
	head := v.header
	head.Live = false
	parts, _, err := v.history.begin(head)
	if err != nil {
		return err
	}
	// As base64, no text of a user's can end the element that holds it.
	var packed bytes.Buffer
	packer, buffers := gzip.NewWriter(&packed), net.Buffers(parts)
	_, err = buffers.WriteTo(packer)
	if err := errors.Join(err, packer.Close()); err != nil {
		return err
	}
	return writePage(w, base64.StdEncoding.EncodeToString(packed.Bytes()))
}

// writePage writes the page as one file. Without data of its own, it asks its server.
func writePage(w io.Writer, data string) error {
	page, pageErr := join("web/index.html")
	style, styleErr := join("web/bundle/*.css", "web/css/*.css")
	libraries, librariesErr := join("web/bundle/*.js")
	modules, modulesErr := join("web/src/*.js")
	if err := errors.Join(pageErr, styleErr, librariesErr, modulesErr); err != nil {
		return err
	}
	// The modules become one. So their top-level names must differ, and only main may run anything.
	script := libraries + regexp.MustCompile(`(?m)^(import .*|export )`).ReplaceAllString(modules, "") + "main();\n"
	server := "'self'"
	if data != "" {
		server = "'none'"
	}
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; connect-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hashSource(script), hashSource(style), server)
	_, err := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", data).WriteString(w, page)
	return err
}

func join(patterns ...string) (string, error) {
	var all strings.Builder
	for _, pattern := range patterns {
		names, err := fs.Glob(web, pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			text, err := web.ReadFile(name)
			if err != nil {
				return "", err
			}
			all.Write(text)
		}
	}
	// A browser hashes the text after it has changed the line ends.
	return strings.ReplaceAll(all.String(), "\r\n", "\n"), nil
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
