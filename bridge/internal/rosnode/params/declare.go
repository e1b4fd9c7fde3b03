package params

// Declare adds a parameter to a set that may be served already. If the name is taken, the new rules
// replace the old and the value stays. The function that it gives undoes that, but for the value.
func (s *Set) Declare(d Declaration) (withdraw func()) {
	earlier, existed := s.declared[d.Name]
	s.declared[d.Name] = d
	if existed {
		return func() { s.declared[d.Name] = earlier }
	}
	s.values[d.Name] = d.Default
	s.announce(newParameters, []string{d.Name})
	return func() {
		delete(s.declared, d.Name)
		delete(s.values, d.Name)
		s.announce(deletedParameters, []string{d.Name})
	}
}

// The lists of an rcl_interfaces/msg/ParameterEvent.
const (
	newParameters     = "new_parameters"
	changedParameters = "changed_parameters"
	deletedParameters = "deleted_parameters"
)
