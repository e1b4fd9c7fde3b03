// Package campaign holds only tests. They verify random missions, and then
// run each on the real core, to look for a proof that is wrong.
package campaign
