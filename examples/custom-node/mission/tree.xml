<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Action ID="LaneCenter" lane="{lane}" y="{y}"/>
      <ReactiveSequence>
        <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
        <Action ID="GoTo"/>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
