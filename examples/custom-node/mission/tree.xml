<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Action ID="LaneCenter" lane="{lane}" y="{y}"/>
      <ReactiveSequence>
        <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
        <Action ID="DriveLane" y="{y}"/>
      </ReactiveSequence>
      <Action ID="MarkDone"/>
    </Sequence>
  </BehaviorTree>
</root>
