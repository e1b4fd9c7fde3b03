<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <!-- The guard is read on every tick. If it fails, the running goal is cancelled. -->
    <ReactiveSequence>
      <Condition ID="IsDoorOpen"/>
      <Sequence>
        <Action ID="GoTo" name="Approach" x="2.5" y="0"/>
        <Action ID="GoTo" name="WalkThrough" x="6" y="0"/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
