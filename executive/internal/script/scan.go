package script

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenLiteral
	tokenName
	tokenField
	tokenSymbol
)

type token struct {
	kind    tokenKind
	text    string
	offset  int
	literal value.Value
}

// scanner reads one token ahead. After an error it gives only the end.
type scanner struct {
	source string
	next   int
	token  token
	tokens int
	// taken is where the token before this one ends.
	taken int
	err   error
}

func (s *scanner) fail(offset int, format string, args ...any) {
	if s.err == nil {
		column := utf8.RuneCountInString(s.source[:offset]) + 1
		s.err = fmt.Errorf("%s, at character %d", fmt.Sprintf(format, args...), column)
	}
	s.next = len(s.source)
	s.token = token{offset: s.next}
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' }
func isDigit(c byte) bool  { return c-'0' <= 9 }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func (s *scanner) at(i int) byte {
	if i < len(s.source) {
		return s.source[i]
	}
	return 0
}

func (s *scanner) skip(i int, accept func(byte) bool) int {
	for accept(s.at(i)) {
		i++
	}
	return i
}

func (s *scanner) emit(kind tokenKind, start, end int) {
	s.token, s.next = token{kind: kind, text: s.source[start:end], offset: start}, end
}

func (s *scanner) advance() {
	s.tokens++
	s.taken = s.next
	start := s.skip(s.next, isSpace)
	c, after := s.at(start), s.at(start+1)
	switch {
	case start == len(s.source):
		s.emit(tokenEnd, start, start)
	case c == '\'':
		s.scanString(start)
	case isDigit(c):
		s.scanNumber(start)
	case isLetter(c) || c == '@':
		s.emit(tokenName, start, s.skip(start+1, isWord))
		if s.token.text == "true" || s.token.text == "false" {
			s.token.kind, s.token.literal = tokenLiteral, truth(c == 't')
		}
	case c == '.' && isLetter(after):
		s.emit(tokenField, start, s.skip(start+1, isWord))
	case after == '=' && strings.IndexByte("=!<>:+-*/", c) >= 0, after == c && strings.IndexByte(".&|", c) >= 0:
		s.emit(tokenSymbol, start, start+2)
	case strings.IndexByte("+-*/&|^~!<>=?:()[];,", c) >= 0:
		s.emit(tokenSymbol, start, start+1)
	case c == '"':
		s.fail(start, "strings take single quotes")
	case c == '{':
		s.fail(start, "a script names an entry without braces")
	default:
		r, _ := utf8.DecodeRuneInString(s.source[start:])
		s.fail(start, "%q has no meaning in a script", r)
	}
}

func (s *scanner) scanString(start int) {
	text, _, closed := strings.Cut(s.source[start+1:], "'")
	if !closed {
		s.fail(start, "the string has no closing quote")
		return
	}
	s.emit(tokenLiteral, start, start+len(text)+2)
	s.token.literal = value.String(text)
}

func (s *scanner) scanNumber(start int) {
	end := s.skip(start, isWord)
	hex := s.at(start) == '0' && s.at(start+1)|0x20 == 'x'
	if s.at(end) == '.' && (s.at(end+1) != '.' || hex) {
		end = s.skip(end+1, isWord)
	}
	if !hex && s.at(end-1)|0x20 == 'e' && (s.at(end) == '+' || s.at(end) == '-') {
		end = s.skip(end+1, isWord)
	}
	s.emit(tokenLiteral, start, end)
	text := s.token.text
	var ok bool
	if point := strings.IndexByte(text, '.'); !hex && strings.ContainsAny(text, ".eE") {
		x, length := value.LeadingNumber(text)
		s.token.literal, ok = value.Float(x), length == len(text) && (point < 0 || isDigit(s.at(start+point+1)))
	} else {
		digits, base := text, 10
		if hex {
			digits, base = text[2:], 16
		}
		n, err := strconv.ParseInt(digits, base, 64)
		s.token.literal, ok = value.Int(n), err == nil
	}
	if !ok {
		s.fail(start, "%s is not a number, or is too large for one (%s)", text, value.NumberHint(text))
	}
}
