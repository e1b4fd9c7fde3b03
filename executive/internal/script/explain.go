package script

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// An explanation has at most mostClauses clauses, and shows at most longestText characters of a text or a value.
const (
	mostClauses = 3
	longestText = 100
)

// Explainer says why an expression has its truth, by evaluating its parts again.
type Explainer struct {
	Script   *Script
	Env      *Env
	Bindings []Binding
	Record   value.Record
}

// ExplainingEnv makes the Env of an Explainer.
func ExplainingEnv(reading value.Reading, returned []Returned) *Env {
	return &Env{Reading: reading, explains: true, recalled: returned}
}

// Measure is a number that an expression holds against a limit. Either is NaN if it cannot be evaluated.
type Measure struct {
	Text, Op     string
	Value, Limit float64
}

// Explain gives the truth of the first statement, and the values that decide it. There is no text after an error.
func (x Explainer) Explain() (truth bool, text string) {
	whole := x.Script.statements[0]
	truth, known := x.truth(whole)
	if !known {
		return false, ""
	}
	clauses := x.explain(whole, truth, true)
	if more := len(clauses) - mostClauses; more > 0 {
		clauses = append(clauses[:mostClauses], fmt.Sprintf("and %d more", more))
	}
	return truth, strings.Join(clauses, "; ")
}

// Measures lists the comparisons by <, <=, > and >=. Their number and order are the same for every record.
func (x Explainer) Measures() []Measure { return x.measures(x.Script.statements[0], true, nil) }

func (x Explainer) measures(e *expr, wanted bool, list []Measure) []Measure {
	switch e.op {
	case opNot:
		return x.measures(e.left, !wanted, list)
	case opAnd, opOr:
		return x.measures(e.right, wanted, x.measures(e.left, wanted, list))
	case opChoose:
		return x.measures(e.rest[1], wanted, x.measures(e.rest[0], wanted, list))
	}
	for _, c := range x.comparisons(e) {
		if c.op != opEqual && c.op != opNotEqual {
			asked := symbols[asking(c.op, wanted)]
			list = append(list, Measure{written(c.subject), asked, x.number(c.subject), x.number(c.limit)})
		}
	}
	return list
}

// value gives nothing after an error.
func (x Explainer) value(e *expr) value.Value {
	part := Script{statements: []*expr{e}}
	v, err := part.RunGuard(x.Env, x.Bindings, x.Record)
	if err != nil {
		return value.Value{}
	}
	return v
}

func (x Explainer) truth(e *expr) (truth, known bool) { return value.Truth(x.value(e)) }

func (x Explainer) number(e *expr) float64 {
	if n, ok := x.Env.Reading.Comparand(x.value(e)); ok {
		return n
	}
	return math.NaN()
}

// explain gives the clauses for a part that has some truth. wanted is the truth that helps the whole to hold.
func (x Explainer) explain(e *expr, truth, wanted bool) (clauses []string) {
	switch e.op {
	case opNot:
		return x.explain(e.left, !truth, !wanted)
	case opAnd, opOr:
		return x.explainLogic(e, truth, wanted)
	case opChoose:
		if x.number(e.left) != 0 {
			return x.explain(e.rest[0], truth, wanted)
		}
		return x.explain(e.rest[1], truth, wanted)
	}
	for _, c := range x.comparisons(e) {
		if held, known := x.truth(c.expr()); known && held == truth {
			clause := x.clause(c, truth, wanted)
			if truth && !wanted && clauses != nil {
				// To break any link of a chain will do.
				clause = "or " + clause
			}
			clauses = append(clauses, clause)
		} else if known && e.op == opCall {
			// Only this sets any or all apart from its least or greatest item.
			clauses = append(clauses, "an item of "+written(c.subject.rest[0])+" was NaN")
		}
	}
	if clauses != nil {
		return clauses
	}
	clause := fmt.Sprintf("%s was %v", written(e), truth)
	if truth != wanted {
		clause += fmt.Sprintf(", and must be %v", wanted)
	}
	return []string{clause + x.inputs(e)}
}

// explainLogic leaves out a side that does not decide.
func (x Explainer) explainLogic(e *expr, truth, wanted bool) (clauses []string) {
	// A long row leans left, and to evaluate each of its beginnings would cost its square.
	var parts []*expr
	first := e
	for ; first.op == e.op; first = first.left {
		parts = append(parts, first.right)
	}
	for _, part := range slices.Backward(append(parts, first)) {
		if held, _ := x.truth(part); held != truth {
			continue
		}
		more := x.explain(part, truth, wanted)
		if anyWillDo := truth != wanted && (e.op == opOr) == wanted; anyWillDo && clauses != nil {
			more[0] = "or " + more[0]
		}
		clauses = append(clauses, more...)
	}
	if clauses == nil {
		return []string{fmt.Sprintf("%s was %v", written(e), truth)}
	}
	return clauses
}

// comparison has what was measured on its left.
type comparison struct {
	subject, limit *expr
	op             op
}

func (c comparison) expr() *expr { return &expr{op: c.op, left: c.subject, right: c.limit} }

var (
	symbols = map[op]string{opLess: "<", opLessEqual: "<=", opGreater: ">", opGreaterEqual: ">="}
	mirrors = map[op]op{
		opLess: opGreater, opLessEqual: opGreaterEqual, opGreater: opLess, opGreaterEqual: opLessEqual,
		opEqual: opEqual, opNotEqual: opNotEqual,
	}
	opposites = map[op]op{
		opLess: opGreaterEqual, opLessEqual: opGreater, opGreater: opLessEqual, opGreaterEqual: opLess,
		opEqual: opNotEqual, opNotEqual: opEqual,
	}
)

// asking gives the operator that holds when a comparison has some truth.
func asking(operator op, truth bool) op {
	if truth {
		return operator
	}
	return opposites[operator]
}

// comparisons gives those that a part comes down to, if it is a comparison, a chain, or any or all of one.
func (x Explainer) comparisons(e *expr) (list []comparison) {
	switch {
	case isComparison(e.op):
		return []comparison{x.oriented(e.left, e.op, e.right)}
	case e.op == opChain:
		left := e.left
		for _, link := range e.rest {
			list, left = append(list, x.oriented(left, link.op, link.right)), link.right
		}
	case e.op == opCall && (e.text == "any" || e.text == "all") && len(e.rest) == 1 && symbols[e.rest[0].op] != "":
		// The least or the greatest item decides.
		c, name := x.oriented(e.rest[0].left, e.rest[0].op, e.rest[0].right), "max"
		if (e.text == "all") == (c.op == opGreater || c.op == opGreaterEqual) {
			name = "min"
		}
		pick := &function{name: name, call: extreme(name == "min")}
		source := name + "(" + written(c.subject) + ")"
		c.subject = &expr{op: opCall, text: name, source: source, rest: []*expr{c.subject}, function: pick}
		return []comparison{c}
	}
	return list
}

func (x Explainer) oriented(left *expr, operator op, right *expr) comparison {
	if x.rank(right) > x.rank(left) {
		return comparison{right, left, mirrors[operator]}
	}
	return comparison{left, right, operator}
}

// rank is highest for a part that reads the record, and lowest for one that reads nothing.
func (x Explainer) rank(e *expr) (rank int) {
	part := Script{statements: []*expr{e}}
	part.Paths(func(name int, _ string) {
		if rank = max(rank, 1); x.Bindings[name].Entry == InRecord {
			rank = 2
		}
	})
	return rank
}

func (x Explainer) clause(c comparison, truth, wanted bool) string {
	was, limit := x.value(c.subject), x.value(c.limit)
	wasText, limitText := shownApart(was, limit)
	switch source := written(c.limit); {
	case source == "true" || source == "false":
		held, _ := value.Truth(was)
		wasText, limitText = strconv.FormatBool(held), source
	case c.limit.op == opLiteral || c.limit.op == opNegate && c.limit.left.op == opLiteral:
		limitText = source
	default:
		limitText = source + " (" + limitText + ")"
	}
	clause, asked := written(c.subject)+" was "+wasText, asking(c.op, wanted)
	switch met := truth == wanted; {
	case met && asked == opEqual:
		return clause
	case met && asked == opNotEqual:
		return clause + ", which is not " + limitText
	case met:
		return clause + ", which is " + symbols[asked] + " " + limitText
	case asked == opEqual:
		return clause + ", and must be " + limitText
	case asked == opNotEqual:
		return clause + ", and must not be " + limitText
	}
	return clause + ", and must be " + symbols[asked] + " " + limitText
}

// inputs shows what a call was given, where nothing more is known of it.
func (x Explainer) inputs(call *expr) string {
	if call.op != opCall {
		return ""
	}
	var shown []string
	var walk func(e *expr)
	walk = func(e *expr) {
		switch {
		case e == nil || e.op == opLiteral:
		case e.op == opName || e.op == opField || e.op == opIndex || e.op == opSlice:
			if v := x.value(e); !v.IsNone() && e.source != "" && len(shown) < mostClauses {
				if text := written(e) + " was " + show(v, 3); !slices.Contains(shown, text) {
					shown = append(shown, text)
				}
			}
		default:
			for _, operand := range append([]*expr{e.left, e.right}, e.rest...) {
				walk(operand)
			}
		}
	}
	walk(call)
	if shown == nil {
		return ""
	}
	return " (" + strings.Join(shown, ", ") + ")"
}

// written gives a part's source on one line.
func written(e *expr) string { return brief(strings.Join(strings.Fields(e.source), " ")) }

func brief(text string) string {
	if cut := fmt.Sprintf("%.*s", longestText, text); cut != text {
		return cut + "..."
	}
	return text
}

// shownApart shows two values with three digits, or with as many as keep their order.
func shownApart(a, b value.Value) (string, string) {
	x, okX := a.Float()
	y, okY := b.Float()
	digits := 3
	// A limit that is a literal is shown as it is written, and any other is rounded too.
	for ; okX && okY && digits < 17; digits++ {
		p, q := rounded(x, digits), rounded(y, digits)
		if (p < q) == (x < y) && (p > q) == (x > y) && (p < y) == (x < y) && (p > y) == (x > y) {
			break
		}
	}
	return show(a, digits), show(b, digits)
}

// rounded keeps some significant digits, and all that come before the point.
func rounded(x float64, digits int) float64 {
	if math.Abs(x) >= math.Pow10(digits) {
		return math.Round(x)
	}
	near, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // It reads all that is written so.
	return near
}

func show(v value.Value, digits int) string {
	const shownItems = 6
	if list, isList := v.List(); isList {
		var items []string
		for i := range min(list.Len(), shownItems) {
			items = append(items, show(list.Index(i), digits))
		}
		if list.Len() > shownItems {
			items = append(items, fmt.Sprintf("... %d in all", list.Len()))
		}
		return brief("[" + strings.Join(items, ", ") + "]")
	}
	if v.Kind() != value.KindFloat {
		return brief(v.String())
	}
	x, _ := v.Float()
	if size := math.Abs(x); size >= 1e-4 && size < 1e15 {
		return strconv.FormatFloat(rounded(x, digits), 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}
