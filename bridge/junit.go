package bridge

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr"`
	Seconds   string        `xml:"time,attr"`
	Failure   *junitProblem `xml:"failure"`
	Error     *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnitProblem(text string) *junitProblem {
	first, _, _ := strings.Cut(text, "\n")
	return &junitProblem{Message: first, Text: text}
}

// WriteJUnit writes the results as JUnit XML, which CI systems and colcon read.
func (r *ScenarioReport) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "espalier", Tests: len(r.Results)}
	for _, result := range r.Results {
		c := junitCase{Name: result.Name, ClassName: "espalier.scenarios", File: result.Path, Seconds: fmt.Sprintf("%.3f", result.Took.Seconds())}
		if result.Err != nil {
			suite.Errors++
			c.Error = newJUnitProblem(result.Err.Error())
		} else if !result.Passed() {
			suite.Failures++
			c.Failure = newJUnitProblem(strings.Join(result.Failures, "\n\n"))
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
