package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
)

const directive = "espalier:ignore"

// silence is a comment that turns one rule off for what follows it.
type silence struct {
	rule, reason string
	// target is the node that follows. In YAML it is a line, and has no column.
	target executive.Position
	// accountable is set if all that it could silence has been looked for.
	accountable bool
}

func (c *checker) addSilence(at, target executive.Position, comment string, accountable bool) {
	words := strings.Fields(comment)
	if len(words) == 0 || words[0] != directive {
		return
	}
	if c.silences[at] == nil {
		words = append(words, "")
		c.silences[at] = &silence{rule: strings.TrimRight(words[1], ":,"), reason: strings.Join(words[2:], ""), target: target}
	}
	c.silences[at].accountable = c.silences[at].accountable || accountable
}

func (c *checker) readSilences(doc *executive.Document, accountable bool) {
	for _, comment := range doc.Comments() {
		c.addSilence(comment.Position, comment.Next, comment.Text, accountable)
	}
}

var yamlSilence = regexp.MustCompile(`(?:^|\s)#\s*(` + directive + `.*)`)

// readMissionSilences takes a comment to be about its own line, or about the next if it stands alone.
func (c *checker) readMissionSilences(path string, accountable bool) {
	target := executive.Position{File: path}
	for i, line := range slices.Backward(c.lines(path)) {
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
			target.Line = i + 1
		}
		if match := yamlSilence.FindStringSubmatch(line); match != nil {
			c.addSilence(executive.Position{File: path, Line: i + 1}, target, match[1], accountable)
		}
	}
}

// applySilences drops the silenced findings, and adds one for each faulty silence.
func (c *checker) applySilences() {
	type aim struct {
		rule   string
		target executive.Position
	}
	rules := slices.DeleteFunc(Rules(), func(rule string) bool {
		return rule == loadError.String() || rule == badSilence.String()
	})
	valid, used := map[aim]bool{}, map[aim]bool{}
	for _, s := range c.silences {
		if s.rule == loadWarning.String() || s.rule == nearMiss.String() {
			// These may point at an attribute.
			s.target.Column = 0
		}
		if s.reason != "" && slices.Contains(rules, s.rule) {
			valid[aim{s.rule, s.target}] = true
		}
	}
	c.findings = slices.DeleteFunc(c.findings, func(f lint.Finding) (silenced bool) {
		for _, at := range append([]executive.Position{f.Position, {File: f.File, Line: f.Line}}, f.Related...) {
			if key := (aim{f.Rule, at}); valid[key] {
				used[key], silenced = true, true
			}
		}
		return silenced
	})
	for at, s := range c.silences {
		switch {
		case s.rule == "":
			c.add(badSilence, at, "the comment names no rule, and silences nothing", "write "+directive+" RULE and then why")
		case !slices.Contains(rules, s.rule):
			c.add(badSilence, at, fmt.Sprintf("%q is not a rule that can be silenced", s.rule), yamlfile.Choices(s.rule, rules))
		case s.reason == "":
			c.add(badSilence, at, "the comment gives no reason, and so does not silence "+s.rule, "say why after the rule's name")
		case s.accountable && !used[aim{s.rule, s.target}]:
			c.add(badSilence, at, fmt.Sprintf("there is no %s here to silence", s.rule), "remove the comment, or put it just before what it is about")
		}
	}
}
