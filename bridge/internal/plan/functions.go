package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/functions"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

func (p *Plan) scriptFunctions() (list []executive.Function) {
	for _, f := range p.Mission.Functions.Functions {
		list = append(list, f.ForScripts())
	}
	return list
}

// registerFunctions makes a type of node of each function. A binding keeps its ID, so it can call its namesake.
func (p *Plan) registerFunctions() (problems executive.Diagnostics) {
	for _, f := range p.Mission.Functions.Functions {
		if slices.ContainsFunc(p.Mission.Leaves, func(l mission.Leaf) bool { return l.ID.Value == f.Name }) {
			continue
		}
		spec := executive.Spec{ID: f.Name, Kind: executive.Condition, Traits: executive.Traits{
			Effect: executive.Pure, Returns: executive.OneOf(executive.Success, executive.Failure),
		}}
		if len(f.Outputs) > 0 {
			spec.Kind = executive.Action
		}
		err := executive.Register(p.registry, spec, func(b *executive.Builder) behavior {
			return behavior{Tick: bindFunction(b, f).tick}
		})
		if err != nil {
			problems = append(problems, yamlfile.Problem(f.At, "rename it", "%s is the ID of another node", f.Name))
		}
	}
	return problems
}

// functionLeaf is one node that calls a function.
type functionLeaf struct {
	function *functions.Function
	inputs   []functionInput
	outputs  []functionOutput
}

type functionInput struct {
	functions.Parameter
	port executive.InPort[executive.Value]
	// literal is nothing for a key.
	literal executive.Value
}

type functionOutput struct {
	name string
	set  func(*executive.Context, executive.Value)
	// optional is set for a parameter, which keeps its value if the result does not name it.
	optional bool
}

func bindFunction(b *executive.Builder, f *functions.Function) *functionLeaf {
	l := &functionLeaf{function: f}
	for _, parameter := range f.Parameters {
		l.bindInput(b, parameter)
	}
	names := f.Outputs
	if f.MayOutputMore {
		names = nil
		for _, attribute := range b.Attributes() {
			names = append(names, attribute.Name)
		}
	}
	for _, name := range names {
		if slices.ContainsFunc(f.Parameters, func(p functions.Parameter) bool { return p.Name == name }) {
			continue
		}
		port := executive.Out[executive.Value](b, name, "an output of "+f.Name)
		if _, given := b.Attribute(name); given {
			l.outputs = append(l.outputs, functionOutput{name: name, set: port.SetValue})
		}
	}
	return l
}

func (l *functionLeaf) bindInput(b *executive.Builder, parameter functions.Parameter) {
	input, doc := functionInput{Parameter: parameter}, "a parameter of "+l.function.Name
	if parameter.Optional {
		input.port = executive.In(b, parameter.Name, parameter.Default, doc)
	} else {
		input.port = executive.Required[executive.Value](b, parameter.Name, doc)
	}
	text, given := b.Attribute(parameter.Name)
	key, isKey := input.port.Key()
	var err error
	switch {
	case !given:
		return
	case !isKey:
		input.literal, err = parameter.Literal(text)
	case parameter.IsOutput:
		// Naming the entry a second time tells the verifier that it is also written.
		l.outputs = append(l.outputs, functionOutput{parameter.Name, b.Entry(key.Name()).Set, true})
	}
	if err != nil {
		b.Errorf(executive.NumberHint(text), "port %q of %s: %v", parameter.Name, b.ID(), err)
	}
	l.inputs = append(l.inputs, input)
}

func (l *functionLeaf) tick(c *executive.Context, _ *executive.NoState) executive.Status {
	arguments := make([]functions.Argument, len(l.inputs))
	for i, input := range l.inputs {
		arguments[i] = functions.Argument{Name: input.Name, Value: input.literal}
		if key, isKey := input.port.Key(); isKey {
			arguments[i].Value = key.Get(c)
		}
	}
	result, err := l.function.CallByName(arguments)
	if err != nil {
		return c.Fault(err)
	}
	outputs, isRecord := result.Record()
	truth, isWhole := result.Int()
	switch {
	case isRecord:
		l.write(c, outputs)
	case result.IsNone() || isWhole && truth == 0:
		return executive.Failure
	case !isWhole || truth != 1:
		return c.Fault(fmt.Errorf("%s gave %.80s: as a leaf it must give True, False, None or a dict of outputs",
			l.function.Name, result))
	case slices.ContainsFunc(l.outputs, func(o functionOutput) bool { return !o.optional }):
		l.write(c, nil)
	}
	return executive.Success
}

// write faults on a missing output, whose entry would else keep an earlier call's value.
func (l *functionLeaf) write(c *executive.Context, outputs executive.Record) {
	for _, output := range l.outputs {
		var v executive.Value
		found, names := false, "none"
		if outputs != nil {
			v, found = outputs.Field(output.name)
		}
		switch {
		case found:
			output.set(c, v)
		case !output.optional:
			if outputs != nil && len(outputs.Names()) > 0 {
				names = strings.Join(outputs.Names(), ", ")
			}
			c.Fault(fmt.Errorf("%s has no parameter %q and gave no such output (it gave %.200s)",
				l.function.Name, output.name, names))
		}
	}
}
