<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence name="errand">
      <Script code="laps := 0; speed := 0.5; far := 0.1; room := 'hall &amp; &lt;b&gt;'; big := 70000"/>
      <Fallback>
        <AlwaysFailure name="never"/>
        <SubTree ID="Lap" name="first" count="{laps}" limit="2"/>
      </Fallback>
      <AlwaysSuccess _skipIf="laps > 0"/>
      <Parallel success_count="1">
        <SubTree ID="Lap" _autoremap="true" count="{laps}" limit="4"/>
        <KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>
      </Parallel>
      <Inverter><ScriptCondition code="laps == 4" _onSuccess="done := true"/></Inverter>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Lap">
    <ForceSuccess>
      <KeepRunningUntilFailure>
        <Sequence>
          <Script code="count += 1; own := -count"/>
          <SubTree ID="Check" _autoremap="true"/>
        </Sequence>
      </KeepRunningUntilFailure>
    </ForceSuccess>
  </BehaviorTree>
  <BehaviorTree ID="Check">
    <ScriptCondition code="count &lt; limit"/>
  </BehaviorTree>
</root>
