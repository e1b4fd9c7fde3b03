<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <!-- The guard is read on every tick. While it is not true, the running goal is cancelled and the robot waits. -->
    <ReactiveSequence>
      <WaitUntil><Condition ID="IsDoorOpen"/></WaitUntil>
      <Sequence>
        <Action ID="GoTo" name="Approach" x="2.5" y="0"/>
        <Action ID="GoTo" name="WalkThrough" x="6" y="0"/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
